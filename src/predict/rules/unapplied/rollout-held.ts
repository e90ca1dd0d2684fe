import { code } from "../../../model/prose.ts";
import { command } from "../../../model/shell.ts";
import type { Rule } from "../../analysis/rule.ts";

export const rolloutHeld: Rule = {
  id: "rollout-held",
  severity: "warning",
  summary: "A progressive sync does not reach an Application",
  reason:
    "Under `RollingSync` the ApplicationSet starts every sync, step by step. A step waits until all before it are synced and healthy, and an Application that no step selects is never synced.",
  fix: "Get the Application in the earlier step synced and healthy.",
  *check({ merge, version: { set }, input }) {
    const { idle } = merge.trace;
    if (!set?.rollout || !input.head) return;
    const before = input.base?.set?.rollout;
    const isNewlyLeftOut = !before || before.step !== undefined;
    if (idle?.why === "held") {
      yield {
        key: "held",
        title: `The rollout stops before step ${set.rollout.step}`,
        message: `${code(idle.by)}, in an earlier step of ApplicationSet ${code(set.name)}, does not become synced and healthy. So this Application keeps its old version.`,
        fix: `See what ${code(idle.by)} waits for: a failed sync, a pod that cannot start, or a resource that is left unpruned.`,
      };
    } else if (!set.rollout.step && (merge.operation?.trigger === "manual" || (input.base && isNewlyLeftOut))) {
      yield {
        key: "no-step",
        title: "The Application is in no step of the rollout",
        message: `No step of ApplicationSet ${code(set.name)} selects its labels, and \`RollingSync\` turns its automated sync off. So nothing syncs it.`,
        fix: "Add a step that selects it, or sync it by hand.",
        commands: [command("argocd", "app", "sync", input.name)],
      };
    }
  },
};
