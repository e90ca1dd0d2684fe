import { isHook } from "../../../model/argocd/hooks.ts";
import { usesServerSideDiff } from "../../../model/argocd/options.ts";
import type { Path } from "../../../model/json.ts";
import { at } from "../../../model/json.ts";
import { changedPaths, formatPath, startsWith } from "../../../model/path.ts";
import { list } from "../../../model/prose.ts";
import type { Observation, Rule } from "../../analysis/rule.ts";
import { introducing } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { field, named } from "../../analysis/words.ts";
import { pathsNamedBy, rulesFor } from "../../argocd/ignore.ts";
import { asksForServerSide } from "../../argocd/method.ts";
import { CRD } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { merge } from "../../cluster/api/merge.ts";
import { normalize } from "../../cluster/api/normalize.ts";

const FIELD = ["spec", "preserveUnknownFields"];

function* droppedFields(context: RuleContext): Generator<Observation> {
  if (!context.settings.behaviour.diffsPreserveUnknownFields) return;
  for (const resource of introducing(context, (one) => one.is(CRD) && at(one.object, ...FIELD) === false)) {
    if (isIgnored(context, resource, FIELD)) continue;
    yield {
      resource,
      field: FIELD.join("."),
      title: "The Application stays out of sync",
      message: `${named(resource)} sets \`preserveUnknownFields: false\`, which the API server drops. So it always differs from Git, and every commit syncs it again.`,
      fix: "Remove `spec.preserveUnknownFields`, whose default is false, or add it to the Application's `ignoreDifferences`.",
      needsNoEdit: true,
    };
  }
}

function isIgnored(context: RuleContext, manifest: Manifest, path: Path): boolean {
  const ignored = rulesFor(context, manifest.ref).flatMap((rule) => pathsNamedBy(rule, manifest.object, context.jq));
  return ignored.some((prefix) => startsWith(path, prefix));
}

/** The defaults that a CRD puts inside lists whose items have no key. Server-side apply owns such a list whole. */
function defaultsInLists(context: RuleContext, manifest: Manifest | undefined): Path[] {
  if (!manifest || !asksForServerSide(context.application, manifest) || isHook(manifest.annotations)) return [];
  const type = context.after.typeOf(manifest);
  if (!type || type.builtIn) return [];
  const written = normalize(manifest.object, type, { withoutDefaults: true });
  const stored = normalize(manifest.object, type);
  const merged = merge(written, written, stored, type, "server");
  const isInList = (path: Path): boolean => path.some((step) => typeof step === "number");
  return changedPaths(stored, merged).filter(
    (path) => isInList(path) && !isIgnored(context, manifest.with(stored), path),
  );
}

function* defaultedFields(context: RuleContext): Generator<Observation> {
  for (const { before, after: resource } of context.changes) {
    const paths = defaultsInLists(context, resource);
    const [first] = paths;
    if (!resource || !first || defaultsInLists(context, before).length) continue;
    yield {
      resource,
      field: formatPath(first, resource.object),
      title: `${named(resource)} stays out of sync`,
      message: `It leaves out ${list(paths.map((path) => field(resource, path)))}, which its CRD fills in. Inside a list, under server-side apply, Argo CD takes that for a difference, so it never gets in sync.`,
      cause: resource.groupKind,
    };
  }
}

export const staysOutOfSync: Rule = {
  id: "stays-out-of-sync",
  severity: "warning",
  summary: "An object never gets in sync, because the API server drops a field or fills one in",
  reason:
    "Under server-side apply, a CRD's default inside a list counts as a difference. From 3.0, so does `preserveUnknownFields: false`, which the API server does not store.",
  fix: "Write the defaults out, or annotate the Application with `argocd.argoproj.io/compare-options: ServerSideDiff=true`.",
  *check(context) {
    if (usesServerSideDiff(context.application, context.settings.serverSideDiff)) return;
    yield* droppedFields(context);
    yield* defaultedFields(context);
  },
};
