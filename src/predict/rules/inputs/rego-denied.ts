import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";

export const regoDenied: Rule = {
  id: "rego-denied",
  severity: "error",
  summary: "One of the team's own Rego policies objects",
  reason:
    "Conftest runs the policies that `rego.paths` or `SYNCPLAN_REGO` names over each changed manifest and over the plan. A `deny` is an error, and a `warn` a warning.",
  fix: "Change the manifest as the policy's message asks, or change the policy in an earlier pull request.",
  explain(problem) {
    if (problem.kind !== "rego") return undefined;
    const { regoPackage, denies, output, resource, isOld, location } = problem;
    const subject = resource ? named({ ref: resource }) : "the plan";
    return {
      resource: resource && { ref: resource, origin: location },
      severity: isOld ? "note" : denies ? "error" : "warning",
      key: `${regoPackage} ${output}`,
      title: `Rego package ${code(regoPackage)} ${denies ? "denies" : "warns of"} ${subject}`,
      message: `It says: ${code(output)}.${isOld ? " It says so on the target branch too." : ""}`,
    };
  },
};
