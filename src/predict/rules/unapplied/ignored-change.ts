import { dump } from "js-yaml";
import type { IgnoreDifferences } from "../../../model/argocd/application.ts";
import { isHook } from "../../../model/argocd/hooks.ts";
import { hasSyncOption } from "../../../model/argocd/options.ts";
import { at, equal, type Path } from "../../../model/json.ts";
import { formatPath, startsWith } from "../../../model/path.ts";
import { list } from "../../../model/prose.ts";
import type { Observation, Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { field, named } from "../../analysis/words.ts";
import { pathsNamedBy, ruleCovers, rulesFor } from "../../argocd/ignore.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import type { Change } from "../../diff/changes.ts";

/** The Application's ignore rules without the selectors that cover these fields. Those in `argocd-cm` are not its own. */
function narrowed({ application, jq }: RuleContext, resource: Manifest, hidden: Path[]): string | undefined {
  const rules = application.spec.ignoreDifferences;
  const kept = rules.map((rule) => {
    const spares = (selector: Partial<IgnoreDifferences>): boolean => {
      const paths = pathsNamedBy(
        { ...rule, jsonPointers: [], jqPathExpressions: [], ...selector },
        resource.object,
        jq,
      );
      return (
        !ruleCovers(rule, resource.ref) || !paths.some((prefix) => hidden.some((path) => startsWith(path, prefix)))
      );
    };
    const jsonPointers = rule.jsonPointers.filter((one) => spares({ jsonPointers: [one] }));
    return {
      ...rule,
      jsonPointers,
      jqPathExpressions: rule.jqPathExpressions.filter((one) => spares({ jqPathExpressions: [one] })),
    };
  });
  if (equal(kept, rules)) return undefined;
  const written = kept.map((rule) => Object.fromEntries(Object.entries(rule).filter(([, value]) => !equal(value, []))));
  return dump({
    spec: { ignoreDifferences: written.filter((rule) => Object.values(rule).some(Array.isArray)) },
  }).trimEnd();
}

/** To respect an ignored field inside a custom resource's list, Argo CD takes the whole list from the cluster. */
function droppedFromList(context: RuleContext, { manifest: resource, paths }: Change): Observation | undefined {
  const { before, jq } = context;
  const live = before.get(resource.key)?.stored;
  if (!live || before.facts.api.isBuiltIn(resource.ref) || isHook(resource.annotations)) return undefined;
  // Without the CRD we do not know its defaults, so an ignored field is taken to be there if its parent is.
  const isThere = (path: Path): boolean =>
    at(live.object, ...(before.typeOf(live) ? path : path.slice(0, -1))) !== undefined;
  const ignored = rulesFor(context, resource.ref).flatMap((rule) => pathsNamedBy(rule, live.object, jq));
  for (const path of ignored.filter(isThere)) {
    const kept = path.slice(
      0,
      Math.max(
        0,
        path.findIndex((step) => typeof step === "number"),
      ),
    );
    const edit = kept.length ? paths.find((changed) => startsWith(changed, kept)) : undefined;
    if (!edit) continue;
    return {
      resource,
      field: formatPath(edit, resource.object),
      title: `A change to ${named(resource)} is ignored`,
      message: `An \`ignoreDifferences\` rule names ${field(live, path)}. With \`RespectIgnoreDifferences=true\`, Argo CD then keeps all of ${field(live, kept)} as the cluster has it. The edit is not applied, and the Application stays out of sync.`,
      fix: "Write the ignored fields out in the manifest and remove the rule, or remove `RespectIgnoreDifferences=true`.",
    };
  }
  return undefined;
}

export const ignoredChange: Rule = {
  id: "ignored-change",
  severity: "warning",
  summary: "`ignoreDifferences` hides this very change",
  reason: "An ignored field starts no sync, and with `RespectIgnoreDifferences=true` no sync applies it either.",
  fix: "Narrow the ignore rule to the fields that something else sets, or make the change in the cluster.",
  *check(context) {
    const { changes, merge, application } = context;
    const respects = hasSyncOption(application, "RespectIgnoreDifferences=true");
    for (const change of changes) {
      const { manifest: resource, paths } = change;
      const row = merge.trace.comparison?.resources.find(({ manifest }) => manifest.key === resource.key);
      const hidden = paths.filter((path) =>
        row?.difference?.ignored.some((ignored) => startsWith(path, ignored) || startsWith(ignored, path)),
      );
      const dropped = respects ? droppedFromList(context, change) : undefined;
      if (dropped && !hidden.length) yield dropped;
      if (!hidden.length) continue;
      const isApplied = !respects && merge.done.some(({ manifest }) => manifest.key === resource.key);
      const consequence = isApplied
        ? "This sync applies it only because something else changed too."
        : respects
          ? "No sync applies it."
          : "It starts no sync, and stays unapplied until something else does.";
      yield {
        resource,
        field: formatPath(hidden[0] ?? [], resource.object),
        snippet: narrowed(context, resource, hidden),
        severity: isApplied ? "note" : "warning",
        title: `A change to ${named(resource)} is ignored`,
        message: `${list(hidden.map((path) => field(resource, path)))} of ${named(resource)} is under \`ignoreDifferences\`. ${consequence}`,
      };
    }
  },
};
