import { usesServerSideDiff } from "../../../model/argocd/options.ts";
import { at, objectAt, type Path } from "../../../model/json.ts";
import { matchPaths } from "../../../model/path.ts";
import type { Manifest } from "../../manifest.ts";
import { field, named } from "../../review/words.ts";
import { introducing, type Rule } from "../rule.ts";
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
const INJECTOR = /^(cert-manager\.io\/inject-|service\.beta\.openshift\.io\/inject-cabundle)/;

/** The fields that the manifest sets although a controller fills them in. One that Git leaves out is no drift. */
function contested({ ref, object, content }: Manifest): Path[] {
  const entry = INJECTED.get(ref.kind);
  if (!entry || !content.mentions(ref.kind === "ClusterRole" ? "aggregationRule" : "caBundle")) return [];
  const hasInjector = Object.keys(objectAt(object, "metadata", "annotations")).some((name) => INJECTOR.test(name));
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
  *check(review) {
    const isOpen = (manifest: Manifest): boolean =>
      contested(manifest).some((path) => !isIgnored(review, manifest, path));
    for (const resource of introducing(review, isOpen)) {
      const [path = []] = contested(resource);
      const serverSide = usesServerSideDiff(review.application, review.settings.serverSideDiff)
        ? " `ServerSideDiff=true` does not hide it: that overlooks only what a mutating webhook sets."
        : "";
      yield {
        resource,
        title: `Git and a controller both set a field of ${named(resource)}`,
        message: `A controller overwrites ${field(resource, path)}, and each sync puts Git's value back.${serverSide}`,
        snippet: ignoreSnippet(resource, { jqPathExpressions: [INJECTED.get(resource.ref.kind)?.expression ?? ""] }),
      };
    }
  },
};
