import type { Rule } from "../../analysis/rule.ts";

export const notChecked: Rule = {
  id: "not-checked",
  severity: "warning",
  summary: "A part of the change could not be followed",
  reason: "What was not checked may deploy anything, so the plan is incomplete and never says that nothing changes.",
  fix: "Give syncplan what the message says is missing.",
  explains: { kind: "not-checked", title: "Not checked", whenOld: "warning" },
};
