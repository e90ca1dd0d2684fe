import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";

export const healthUnknown: Rule = {
  id: "health-unknown",
  severity: "note",
  summary: "The sync waits for a health check whose result cannot be known",
  reason:
    "Later steps wait until a Lua health check calls the resource healthy. That depends on its operator, not on Git.",
  fix: "Watch the sync in Argo CD. If it stops here, read the resource's status and its operator's log.",
  *check({ merge }) {
    for (const { resource, script } of merge.unknownHealth) {
      const check =
        script === "custom" ? "the custom health check in `argocd-cm`" : "Argo CD's health check for its kind";
      yield {
        resource,
        title: "The sync waits for a custom resource to become healthy",
        message: `Later steps wait until ${check} calls ${named(resource)} healthy. That depends on its operator, so syncplan cannot predict it.`,
        cause: script,
      };
    }
  },
};
