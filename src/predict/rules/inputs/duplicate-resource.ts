import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";

export const duplicateResource: Rule = {
  id: "duplicate-resource",
  severity: "warning",
  summary: "One Application renders an object twice",
  reason: "Argo CD applies the last copy alone. It does not merge them, so edits to the other copy go nowhere.",
  fix: "Remove one copy, or rename it.",
  *check({ base, head }) {
    for (const resource of head.shadowed) {
      if (base.shadowed.some((old) => old.key === resource.key && old.isSameTextAs(resource))) continue;
      const winner = head.targets.find(({ key }) => key === resource.key);
      if (resource.isSameTextAs(winner)) continue;
      yield {
        resource,
        title: `${named(resource)} is rendered twice`,
        message: `Argo CD applies only the last copy of ${named(resource)}, and drops this one.`,
      };
    }
  },
};
