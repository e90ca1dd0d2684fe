import type { Rule } from "../../analysis/rule.ts";

export const unusedValue: Rule = {
  id: "unused-value",
  severity: "warning",
  summary: "An edited value changes no manifest",
  reason: "Helm accepts any key, so a misspelt or misplaced one is silently ignored.",
  fix: "Use the key that the chart reads, or remove the value.",
  explains: { kind: "unused-value", title: "An edited value changes nothing" },
};
