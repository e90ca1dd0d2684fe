import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
export const stageSkipped: Rule = {
  id: "stage-skipped",
  severity: "note",
  summary: "A version enters an environment that the one before it has not had",
  reason:
    "Most faults of a new version show only when it runs. Under `rules`, a team can make this a warning or an error.",
  fix: "Promote it to the earlier environment first.",
  explain(problem) {
    if (problem.kind !== "stage-skipped") return undefined;
    const { name, version, environment, state } = problem.promoted;
    const fault = state === "has" ? "does not run healthy in" : "has not been in";
    return {
      key: `${name} ${version}`,
      title: `A version skips ${code(environment)}`,
      message: `${code(name)} ${code(version)} ${fault} ${code(environment)}.`,
    };
  },
};
