import { waveOf } from "../../../model/argocd/hooks.ts";
import { uncheckedBeforeLaterSteps } from "../../review/health.ts";
import { named } from "../../review/words.ts";
import type { Rule } from "../rule.ts";

export const noHealthCheck: Rule = {
  id: "no-health-check",
  severity: "note",
  summary: "A wave does not wait for a custom resource",
  reason:
    "A kind with no health check counts as healthy once it is applied. An Application is such a kind, so waves do not wait for child Applications.",
  fix: "Add a health check for the kind to `argocd-cm`, if later waves need it ready.",
  *check(review) {
    const moved = new Set(
      review.changes
        .filter(({ before, after }) => after && waveOf(after.annotations) !== waveOf(before?.annotations ?? {}))
        .map(({ manifest }) => manifest.key),
    );
    for (const resource of moved.size ? uncheckedBeforeLaterSteps(review) : []) {
      if (!moved.has(resource.key)) continue;
      yield {
        resource,
        title: "Later waves do not wait",
        message: `${named(resource)} has an early wave but no health check, so the next wave starts at once.`,
        cause: resource.ref.kind,
      };
    }
  },
};
