import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { command, named } from "../../analysis/words.ts";
import type { ObstacleOf } from "../../argocd/trace.ts";
import { CLAIM, JOB, STATEFUL_SET } from "../../cluster/api/kind-names.ts";
import { describeViolation, violations } from "./refusal.ts";

const RECREATE = "`argocd.argoproj.io/sync-options: Force=true,Replace=true`";

function fixFor({ resource, method }: ObstacleOf<"violation">): string {
  if (method === "replace" && (resource.is(JOB) || resource.is(CLAIM))) {
    return `\`Replace=true\` alone is an update that drops the fields that the cluster set. Remove it${resource.is(JOB) ? `, or use ${RECREATE}` : ""}.`;
  }
  if (resource.is(JOB)) return `Make the Job a hook, give it a new name, or have it recreated with ${RECREATE}.`;
  if (resource.is(CLAIM))
    return "Restore the field. For other storage, add a claim under a new name and copy the data.";
  if (resource.is(STATEFUL_SET)) {
    return `Restore the field, or before the sync run ${code(command("kubectl", "-n", resource.ref.namespace, "delete", "statefulset", resource.ref.name, "--cascade=orphan"))}, which keeps its pods.`;
  }
  return `Restore the field, give the ${resource.ref.kind} a new name, or have it deleted and recreated with ${RECREATE}.`;
}

export const immutableField: Rule = {
  id: "immutable-field",
  severity: "error",
  summary: "An immutable field changes",
  reason:
    "The API server refuses the update. Argo CD's dry run misses that, so the sync fails halfway, with other resources applied.",
  fix: `Restore the field, rename the resource, or have it recreated with ${RECREATE}.`,
  *check(context) {
    for (const obstacle of violations(context, "immutable")) {
      const { resource, violation, certainty } = obstacle;
      const observation = describeViolation(context, obstacle, `${named(resource)} cannot be updated`);
      const unless = violation.likely
        ? " It passes only if the cluster chose this very value."
        : resource.is(JOB)
          ? " It passes if its TTL has deleted the old Job by then."
          : "";
      yield {
        ...observation,
        message: observation.message + (certainty === "likely" ? unless : ""),
        fix: fixFor(obstacle),
      };
    }
  },
};
