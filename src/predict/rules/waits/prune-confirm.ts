import { code } from "../../../model/prose.ts";
import { command, named } from "../../review/words.ts";
import type { Rule } from "../rule.ts";
import { describeWait, waitsFor } from "./wait.ts";

export const pruneConfirm: Rule = {
  id: "prune-confirm",
  severity: "error",
  dependsOnPolicy: true,
  summary: "The sync waits until someone confirms a deletion",
  reason:
    "`Prune=confirm` on the live object stalls its wave, even with prune off. `Delete=confirm` stalls an Application's deletion.",
  fix: "Be ready to run `argocd app confirm-deletion`, or remove the option in an earlier change.",
  *check(review) {
    for (const wait of waitsFor(review, "confirmation")) {
      const observation = describeWait(review, wait, {
        title: `Deleting ${named(wait.resource)} needs a confirmation`,
        message: `${named(wait.resource)} has ${code(wait.cause.option)}, so nothing goes on until someone confirms.`,
      });
      yield {
        ...observation,
        commands: [command("argocd", "app", "confirm-deletion", review.application.metadata.name)],
      };
    }
  },
};
