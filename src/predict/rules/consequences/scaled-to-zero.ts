import type { JsonObject } from "../../../model/json.ts";
import { at, equal } from "../../../model/json.ts";
import { imageOf } from "../../../model/kube/image.ts";
import { labelsOf } from "../../../model/kube/labels.ts";
import { containersOf } from "../../../model/kube/pods.ts";
import type { Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { named } from "../../analysis/words.ts";
import { AUTOSCALER, ROLLOUT } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { runsPods } from "../../cluster/registry.ts";
import { scalerOf } from "../drift/ignore-rule.ts";

/** Whether it is the idle half of a blue-green pair: a Service selects the other half, and differs by one label. */
function isIdleHalf({ after, links: graphs }: RuleContext, workload: Manifest): boolean {
  const links = after
    .inNamespace(workload.ref.namespace, "/Service")
    .flatMap(({ stored }) => graphs.after.from(stored));
  if (links.some(({ found }) => found.some(({ key }) => key === workload.key))) return false;
  return links.some(({ target, found }) => {
    if (target.type !== "pods" || !found.some(runsPods)) return false;
    const labels = labelsOf(at(workload.object, "spec", "template"));
    const differing = Object.entries(target.selector.matchLabels).filter(([key, value]) => labels[key] !== value);
    const isSameProgram = found.some(({ object }) => equal(imageNames(object), imageNames(workload.object)));
    return differing.length === 1 && differing.every(([key]) => key in labels) && isSameProgram;
  });
}

function imageNames(object: JsonObject): string[] {
  return containersOf(object).map((container) => imageOf(container).repository);
}

export const scaledToZero: Rule = {
  id: "scaled-to-zero",
  severity: "warning",
  summary: "A workload is scaled to zero",
  reason: "Argo CD calls a workload with no pods healthy, so nothing else says that it has stopped.",
  fix: "If it should keep running, restore `replicas`.",
  *check(context) {
    for (const { before, after: resource } of context.changes) {
      if (!before || !resource || !runsPods(before) || runsPods(resource)) continue;
      // An autoscaler such as KEDA starts it again, and a Rollout can take a Deployment's pods over.
      const neighbours = context.after.facts.declaredIn(resource.ref.namespace);
      const isTakenOver = neighbours.some(
        (other) => other.is(ROLLOUT) && at(other.object, "spec", "workloadRef", "name") === resource.ref.name,
      );
      const scaler = scalerOf(resource, neighbours);
      if (isTakenOver || (scaler && !scaler.is(AUTOSCALER)) || isIdleHalf(context, resource)) continue;
      yield {
        resource,
        field: "spec.replicas",
        title: `${named(resource)} is scaled to zero`,
        message: "It goes to 0 replicas, and all its pods stop.",
      };
    }
  },
};
