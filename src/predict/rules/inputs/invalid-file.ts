import { describeSource } from "../../../model/wording/discovery.ts";
import { keyOf } from "../../../util/hash.ts";
import type { Rule } from "../../analysis/rule.ts";

export const invalidFile: Rule = {
  id: "invalid-file",
  severity: "error",
  traits: ["no-manifests"],
  summary: "A file, Application or ApplicationSet cannot be read",
  reason: "Argo CD cannot use what does not parse, and the Applications that it would declare cannot be planned.",
  fix: "Correct the YAML at the line, or the field, that the message names.",
  explain(problem) {
    const title = "A file cannot be read";
    if (problem.kind === "invalid-config")
      return {
        title,
        message: problem.faults,
        fix: "Correct the key that the message names. Once this is merged, no later pull request could be planned.",
        key: problem.location?.path,
      };
    if (problem.kind !== "invalid-source") return undefined;
    const { source, output, introduced } = problem;
    return {
      severity: introduced ? "error" : "note",
      title,
      message: `${describeSource(source)}: ${output}`,
      fix: "Correct the line or field that the message names. Until then, the Applications that it declares stay as they are. If it is not deployed, add it to `ignore`.",
      key: keyOf(source, output),
    };
  },
};
