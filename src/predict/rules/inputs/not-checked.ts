import { code, list } from "../../../model/prose.ts";
import { describeSource } from "../../../model/wording/discovery.ts";
import { explainCause } from "../../../model/wording/unchecked.ts";
import { keyOf } from "../../../util/hash.ts";
import type { Rule } from "../../analysis/rule.ts";

const NOT_RUN = {
  "api-server": "No Kubernetes API server checked the manifests, and the operator requires one.",
  kyverno: "The Kyverno policies were not run, and the operator requires that.",
  rego: "The Rego policies were not run.",
};

export const notChecked: Rule = {
  id: "not-checked",
  severity: "warning",
  summary: "A part of the change could not be followed",
  reason: "What was not checked may deploy anything, so the plan is incomplete and never says that nothing changes.",
  fix: "Give syncplan what the message says is missing.",
  explain(problem) {
    if (problem.kind === "not-validated") {
      const { reason, remedy, output } = explainCause(problem.cause);
      return {
        title: "Not checked",
        message: `${NOT_RUN[problem.by]} ${reason}`,
        fix: remedy,
        snippet: output,
        key: problem.by,
      };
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
