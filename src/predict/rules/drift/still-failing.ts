import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
export const stillFailing: Rule = {
  id: "still-failing",
  severity: "warning",
  traits: ["may-fail"],
  summary: "The last sync failed on something that this change does not touch",
  reason: "The next sync applies it again, so it is likely to stop at the same place.",
  fix: "Repair that resource in this change or before it. `syncplan status` gives the cause.",
  *check({ input: { live }, merge, changes, head }) {
    if (!live?.checked || !live.operation || live.operation.phase === "Succeeded") return;
    // Where the plan sees the obstacle itself, its own finding says more.
    if (!merge.operation || !merge.isUnobstructed) return;
    for (const { kind, name } of live.operation.failed) {
      const resource = head.targets.find(({ ref }) => ref.kind === kind && ref.name === name);
      if (!resource || changes.some(({ manifest }) => manifest.key === resource.key)) continue;
      yield {
        resource,
        title: `The last sync failed on ${named(resource)}`,
        message: "This change leaves it as it is, so this sync may fail there too.",
      };
    }
  },
};
