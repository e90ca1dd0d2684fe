import { code, list } from "../../../model/prose.ts";
import { keyOf } from "../../../util/hash.ts";
import type { Rule } from "../../analysis/rule.ts";

export const unusedValue: Rule = {
  id: "unused-value",
  severity: "warning",
  summary: "An edited value changes no manifest",
  reason:
    "Helm accepts any key, and Kustomize any image or target, so a misspelt or misplaced one is silently ignored.",
  fix: "Use the key that the chart reads, or remove the value.",
  explain(problem) {
    const title = "An edited value changes nothing";
    if (problem.kind === "unused-values-file") {
      return {
        title,
        message: `No known Application reads ${code(problem.file)}, so the edit changes no output.`,
        fix: "List it in an Application's `valueFiles`. If that Application lives elsewhere, name its repository under `repositories`.",
        key: problem.file,
      };
    }
    if (problem.kind === "unmatched-entry") {
      const { list: field, target, location } = problem;
      return {
        title: `An entry of ${code(field)} matches nothing`,
        message: `In ${code(location?.path ?? "")} it is for ${code(target)}, which is in no manifest, so Kustomize skips it.`,
        fix: `Name ${field === "images" ? "the image" : "the target"} as the manifests do.`,
        key: keyOf(location?.path, target),
      };
    }
    if (problem.kind !== "unused-values") return undefined;
    const { keys, file, suggestions, renames = [], application } = problem;
    const where = file === undefined ? `the values of ${code(application?.name ?? "")}` : code(file);
    return {
      title,
      message: `${list(keys.map(code))} in ${where} ${keys.length > 1 ? "change" : "changes"} no output of any Application.`,
      fix: suggestions.length
        ? `Did you mean ${list(suggestions.map(code))}?`
        : "Check that a template reads it, that it is switched on, and that no later value overrides it.",
      key: keyOf(file, keys),
      cures: renames.length
        ? [
            {
              summary: `Write ${list(renames.map(({ to }) => code(to)))}.`,
              steps: renames.map((one) => ({ type: "rename", ...one })),
            },
          ]
        : [],
    };
  },
};
