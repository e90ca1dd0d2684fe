import { waveOf } from "../../../model/argocd/hooks.ts";
import { uncheckedBeforeLaterSteps } from "../../analysis/health-checks.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";

export const noHealthCheck: Rule = {
  id: "no-health-check",
  severity: "note",
  summary: "A wave does not wait for a custom resource",
  reason:
    "A kind with no health check counts as healthy once it is applied. An Application is such a kind, so waves do not wait for child Applications.",
  fix: "Add a health check for the kind to `argocd-cm`, if later waves need it ready.",
  *check(context) {
    const moved = new Set(
      context.changes
        .filter(({ before, after }) => after && waveOf(after.annotations) !== waveOf(before?.annotations ?? {}))
        .map(({ manifest }) => manifest.key),
    );
    if (!moved.size) return;
    for (const resource of uncheckedBeforeLaterSteps(context)) {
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
