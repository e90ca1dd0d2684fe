import type { Rule } from "../../analysis/rule.ts";

export const invalidFile: Rule = {
  id: "invalid-file",
  severity: "error",
  summary: "A file, Application or ApplicationSet cannot be read",
  reason: "Argo CD cannot use what does not parse, and the Applications that it would declare cannot be planned.",
  fix: "Correct the file at the place that the message names.",
  explains: { kind: "invalid-file", title: "A file cannot be read" },
};
