import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { command, named } from "../../analysis/words.ts";
import { describeWait, waitsFor } from "./wait.ts";

export const pruneConfirm: Rule = {
  id: "prune-confirm",
  severity: "error",
  dependsOnPolicy: true,
  summary: "The sync waits until someone confirms a deletion",
  reason:
    "`Prune=confirm` on the live object stalls its wave, even with prune off. `Delete=confirm` stalls an Application's deletion.",
  fix: "Be ready to run `argocd app confirm-deletion`, or remove the option in an earlier change.",
  *check(context) {
    for (const wait of waitsFor(context, "confirmation")) {
      const observation = describeWait(context, wait, {
        title: `Deleting ${named(wait.resource)} needs a confirmation`,
        message: `${named(wait.resource)} has ${code(wait.cause.option)}, so nothing goes on until someone confirms.`,
      });
      yield {
        ...observation,
        commands: [command("argocd", "app", "confirm-deletion", context.application.metadata.name)],
      };
    }
  },
};
