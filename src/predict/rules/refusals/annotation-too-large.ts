import { withOptions } from "../../analysis/cure.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { describeViolation, violations } from "./refusal.ts";

export const annotationTooLarge: Rule = {
  id: "annotation-too-large",
  severity: "error",
  dependsOnPolicy: true,
  summary: "An object is too large for client-side apply",
  reason: "Client-side apply copies the whole manifest into an annotation, and annotations may hold 256 KiB in all.",
  fix: "Annotate it with `argocd.argoproj.io/sync-options: ServerSideApply=true`.",
  *check(context) {
    for (const obstacle of violations(context, "too-large")) {
      yield {
        ...describeViolation(context, obstacle, `${named(obstacle.resource)} is too large to apply`),
        cause: obstacle.certainty,
        cures: [
          {
            summary: `Apply ${named(obstacle.resource)} on the server side.`,
            steps: [withOptions(obstacle.resource, "ServerSideApply=true")],
          },
        ],
      };
    }
  },
};
