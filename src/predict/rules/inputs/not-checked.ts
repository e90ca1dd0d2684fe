import { code, list } from "../../../model/prose.ts";
import { describeSource } from "../../../model/wording/discovery.ts";
import { explainCause } from "../../../model/wording/unchecked.ts";
import { keyOf } from "../../../util/hash.ts";
import type { Rule } from "../../analysis/rule.ts";

export const notChecked: Rule = {
  id: "not-checked",
  severity: "warning",
  traits: ["unseen"],
  summary: "A part of the change could not be followed",
  reason: "What was not checked may deploy anything, so the plan is incomplete and never says that nothing changes.",
  fix: "Give syncplan what the message says is missing.",
  explain(problem) {
    if (problem.kind === "rego-not-run" || problem.kind === "neighbour-unseen") {
      const { reason, remedy, output } = explainCause(problem.cause);
      const [lead, key] =
        problem.kind === "rego-not-run"
          ? ["The Rego policies were not run.", "rego"]
          : [
              `${code(problem.name)} may hold a policy or a definition that this change must meet, and was not rendered.`,
              problem.name,
            ];
      return { title: "Not checked", message: `${lead} ${reason}`, fix: remedy, snippet: output, key };
    }
    if (problem.kind !== "unknown-applications") return undefined;
    const { source, paths, cause } = problem;
    const { reason, remedy, output } = explainCause(cause);
    const files = list(paths.map(code));
    const message = source
      ? `The Applications of ${describeSource(source)} are unknown${files && `, and may read ${files}`}. ${reason}`
      : `What deploys ${files} is unknown. ${reason}`;
    return { title: "Not checked", message, fix: remedy, snippet: output, key: keyOf(source, cause.kind) };
  },
};
