import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { field, named } from "../../analysis/words.ts";
import type { ObstacleOf } from "../../argocd/trace.ts";
import { canHold } from "../../cluster/api/type.ts";
import { describeViolation, violations } from "./refusal.ts";
import { slipsOf } from "./slips.ts";

function fixFor({ after }: RuleContext, { violation, method, resource }: ObstacleOf<"violation">): string {
  const { type, path, suggestion, objection } = violation;
  const crd = after.facts.api.crdOf(resource.ref);
  if (type === "unknown-field" && crd && canHold(after.facts.api.typeOf(resource, crd), path)) {
    return `Merge and sync the change to the CRD ${code(crd.ref.name)} first: Argo CD compares with the CRD that the cluster has now.`;
  }
  if (type === "unknown-field")
    return suggestion
      ? `Did you mean ${code(suggestion)}?`
      : "Remove the field: server-side apply refuses unknown ones.";
  if (type === "duplicate")
    return "Remove one of the two: server-side apply refuses what client-side apply lets pass. If the live object has both, sync that removal before turning it on.";
  if (type === "wrong-type")
    return "Give it the right type. A bare number, `yes` or `true` needs quotes to be a string.";
  if (path.at(-1) === "rollingUpdate" && method === "server") {
    return "Server-side apply keeps the defaulted `rollingUpdate`. Sync this resource once with `argocd.argoproj.io/sync-options: Replace=true`.";
  }
  const subject = path.length ? field(resource, path) : "the manifest";
  return objection
    ? `Change ${subject} as the API server's message asks.`
    : `Change ${subject}: it ${violation.detail}.`;
}

export const invalidManifest: Rule = {
  id: "invalid-manifest",
  severity: "error",
  summary: "The API server refuses a manifest",
  reason: "A wrong type, name, label or value passes Argo CD's dry run, and fails when its turn comes.",
  fix: "Give the field that the finding names a value that the API server accepts.",
  *check(context) {
    const found = violations(context, "invalid", "wrong-type", "unknown-field", "duplicate", "list-key");
    for (const obstacle of found) {
      // Replacing a Job breaks it in several ways at once, which `immutable-field` explains.
      if (
        obstacle.method === "replace" &&
        violations(context, "immutable").some(({ resource }) => resource.key === obstacle.resource.key)
      )
        continue;
      yield {
        ...describeViolation(context, obstacle, `${named(obstacle.resource)} is invalid`),
        fix: obstacle.violation.fix ?? fixFor(context, obstacle),
        cures: slipsOf(obstacle.resource, obstacle.violation),
      };
    }
  },
};
