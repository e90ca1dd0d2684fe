import { automationOf, cascades, guardOf } from "../../../model/argocd/options.ts";
import type { Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { named } from "../../analysis/words.ts";
import { CRD } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";

function whyLeft({ application, input, merge }: RuleContext, resource: Manifest): string {
  if (resource.is(CRD) && !resource.tracking) return "Argo CD never prunes a CRD";
  if (merge.operation?.trigger === "deletion")
    return cascades(application)
      ? "a keep policy or `Delete=false` guards it"
      : "the Application is deleted without the resources finalizer";
  if (input.base?.cluster.name !== input.head?.cluster.name) return "Argo CD no longer looks at the old cluster";
  if (guardOf("Prune", resource.annotations, application) === "false") return "it has `Prune=false`";
  if (!automationOf(application)) return "a manual sync prunes only when asked to";
  return automationOf(application)?.prune ? "no sync prunes it" : "prune is off";
}

export const leftRunning: Rule = {
  id: "left-running",
  severity: "note",
  summary: "A resource is gone from Git, but stays in the cluster",
  reason:
    "Argo CD deletes only with prune on, never a CRD, and nothing of an Application without the resources finalizer.",
  fix: "Sync with prune, or delete it by hand, when it is no longer needed.",
  *check(context) {
    if (context.merge.outcome === "fails" || context.merge.outcome === "hangs") return;
    for (const { manifest: resource, action } of context.merge.effects) {
      if (action !== "orphan") continue;
      const why = whyLeft(context, resource);
      yield {
        resource,
        title: "Left running",
        message: `${named(resource)} is gone from Git but stays in the cluster: ${why}.`,
        cause: why,
      };
    }
  },
};
