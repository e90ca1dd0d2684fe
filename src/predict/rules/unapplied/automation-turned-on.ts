import { automationOf } from "../../../model/argocd/options.ts";
import { list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { command } from "../../analysis/words.ts";

const EFFECTS = {
  automated: ["automated sync", "applies all that was merged and never synced"],
  prune: ["`prune`", "deletes all that was ever removed from Git and left running"],
  selfHeal: ["`selfHeal`", "reverts every change made by hand"],
};

export const automationTurnedOn: Rule = {
  id: "automation-turned-on",
  severity: "warning",
  summary: "Automated sync, `prune` or `selfHeal` is turned on",
  reason: "It acts at once on whatever is waiting in the cluster, which no diff of Git shows.",
  fix: "Look at `argocd app diff` before merging.",
  *check({ input: { base, head } }) {
    const old = base && automationOf(base.object);
    const now = head && automationOf(head.object);
    if (!base || !now) return;
    const effects = [
      !old && EFFECTS.automated,
      now.prune && !old?.prune && EFFECTS.prune,
      now.selfHeal && !old?.selfHeal && EFFECTS.selfHeal,
    ].filter((effect) => effect !== false);
    if (!effects.length) return;
    yield {
      title: `This turns on ${list(effects.map(([name = ""]) => name))}`,
      message: `From the moment of the merge, ${list(effects.map(([name, effect]) => `${name} ${effect}`))}.`,
      commands: [command("argocd", "app", "diff", base.object.metadata.name)],
    };
  },
};
