import type { Rule } from "../../analysis/rule.ts";

export const mergeConflict: Rule = {
  id: "merge-conflict",
  severity: "error",
  summary: "The change does not merge into the target branch",
  reason: "A plan compares the target branch with the result of the merge. With a conflict there is no such result.",
  fix: "Merge or rebase onto the target branch, and resolve the conflict.",
  explains: { kind: "merge-conflict", title: "The change conflicts with the target branch" },
};
