import { hoursInWords } from "../../../model/evidence.ts";
import { code, plural } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
export const stayTooShort: Rule = {
  id: "stay-too-short",
  severity: "warning",
  traits: ["may-resolve"],
  summary: "A version has been in the environment before for less than `promotion.minimumHours`",
  reason: "Some faults take time to show. The service looks again while the pull request is open.",
  fix: "Merge later.",
  explain(problem) {
    if (problem.kind !== "stay-too-short") return undefined;
    const { promoted, hours, leastHours } = problem;
    const { name, version, environment } = promoted;
    return {
      key: `${name} ${version}`,
      title: `A version has not been in ${code(environment)} for long enough`,
      message: `${code(name)} ${code(version)} has been there for ${hoursInWords(hours)}, and the configuration asks for ${plural(leastHours, "hour")}.`,
    };
  },
};
