import { code, list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";

export const mergeConflict: Rule = {
  id: "merge-conflict",
  severity: "error",
  summary: "The change does not merge into the target branch",
  reason: "A plan compares the target branch with the result of the merge. With a conflict there is no such result.",
  fix: "Merge or rebase onto the target branch, and resolve the conflict.",
  explain(problem) {
    if (problem.kind !== "merge-conflict") return undefined;
    const branch = code(problem.targetBranch);
    return {
      title: "The change conflicts with the target branch",
      message: `The change conflicts with ${branch} in ${list(problem.paths.map(code))}, so there is no merge result to plan.`,
      fix: `Merge ${branch} into the branch, or rebase on it, and resolve the conflict.`,
    };
  },
};
