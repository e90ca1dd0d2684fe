import type { Rule } from "../../analysis/rule.ts";

export const droppedValue: Rule = {
  id: "dropped-value",
  severity: "warning",
  summary: "A chart's new version no longer reads an override",
  reason: "When a chart renames a key, the override under the old name stops applying and the default takes over.",
  fix: "Move the override to the key that the new version reads.",
  explains: { kind: "dropped-value", title: "The new chart no longer reads an override" },
};
