import { code, list } from "../../../model/prose.ts";
import { keyOf } from "../../../util/hash.ts";
import type { Rule } from "../../analysis/rule.ts";

export const droppedValue: Rule = {
  id: "dropped-value",
  severity: "warning",
  summary: "A chart's new version no longer reads an override",
  reason: "When a chart renames a key, the override under the old name stops applying and the default takes over.",
  fix: "Move the override to the key that the new version reads.",
  explain(problem) {
    if (problem.kind !== "dropped-values") return undefined;
    const { charts, keys, suggestions } = problem;
    const nearest = suggestions.length ? ` The nearest key is now ${list(suggestions.map(code))}.` : "";
    return {
      title: "The new chart no longer reads an override",
      message: `${list(charts.map(code))} no longer reads ${list(keys.map(code))}, so the override is lost.`,
      fix: `Look up the key's new name in the chart's upgrade notes, and move the value there. If it has none, remove the value.${nearest}`,
      key: keyOf(problem.location?.path, keys),
    };
  },
};
