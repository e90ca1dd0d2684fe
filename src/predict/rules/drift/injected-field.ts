import { usesServerSideDiff } from "../../../model/argocd/options.ts";
import { at, objectAt, type Path } from "../../../model/json.ts";
import { matchPaths } from "../../../model/path.ts";
import { introducing, type Rule } from "../../analysis/rule.ts";
import { field, named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { operators } from "../../cluster/operators/index.ts";
import { ignoreSnippet, isIgnored } from "./ignore-rule.ts";

const WEBHOOK = { pattern: "webhooks.*.clientConfig.caBundle", expression: ".webhooks[]?.clientConfig.caBundle" };
const INJECTED: ReadonlyMap<string, typeof WEBHOOK> = new Map([
  ["MutatingWebhookConfiguration", WEBHOOK],
  ["ValidatingWebhookConfiguration", WEBHOOK],
  ["APIService", { pattern: "spec.caBundle", expression: ".spec.caBundle" }],
  [
    "CustomResourceDefinition",
    {
      pattern: "spec.conversion.webhook.clientConfig.caBundle",
      expression: ".spec.conversion.webhook.clientConfig.caBundle",
    },
  ],
  ["ClusterRole", { pattern: "rules", expression: ".rules" }],
]);
const INJECTORS = operators.flatMap(({ caInjectionAnnotation }) => caInjectionAnnotation ?? []);

/** The fields that the manifest sets although a controller fills them in. One that Git leaves out is no drift. */
function contested({ ref, object, content }: Manifest): Path[] {
  const entry = INJECTED.get(ref.kind);
  if (!entry || !content.mentions(ref.kind === "ClusterRole" ? "aggregationRule" : "caBundle")) return [];
  const hasInjector = Object.keys(objectAt(object, "metadata", "annotations")).some((name) =>
    INJECTORS.some((prefix) => name.startsWith(prefix)),
  );
  return matchPaths(object, entry.pattern).filter((path) => {
    const value = at(object, ...path);
    return value != null && (ref.kind === "ClusterRole" || hasInjector || String(value).length < 16);
  });
}

export const injectedField: Rule = {
  id: "injected-field",
  severity: "warning",
  summary: "Git sets a field that a controller fills in",
  reason:
    "A webhook's `caBundle` or an aggregated role's `rules` is rewritten in the cluster. If Git sets it too, the Application is always out of sync, and each sync breaks it for a moment.",
  fix: "Remove the field from the manifest, or leave it to the cluster in the Application's spec.",
  *check(context) {
    const isOpen = (manifest: Manifest): boolean =>
      contested(manifest).some((path) => !isIgnored(context, manifest, path));
    for (const resource of introducing(context, isOpen)) {
      const [path = []] = contested(resource);
      const serverSide = usesServerSideDiff(context.application, context.settings.serverSideDiff)
        ? " `ServerSideDiff=true` does not hide it: that overlooks only what a mutating webhook sets."
        : "";
      yield {
        resource,
        title: `Git and a controller both set a field of ${named(resource)}`,
        message: `A controller overwrites ${field(resource, path)}, and each sync puts Git's value back.${serverSide}`,
        cause: resource.ref.kind,
        snippet: ignoreSnippet(resource, { jqPathExpressions: [INJECTED.get(resource.ref.kind)?.expression ?? ""] }),
      };
    }
  },
};
