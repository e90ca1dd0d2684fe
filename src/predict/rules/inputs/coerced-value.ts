import { code } from "../../../model/prose.ts";
import { keyOf } from "../../../util/hash.ts";
import type { Rule } from "../../analysis/rule.ts";
export const coercedValue: Rule = {
  id: "coerced-value",
  severity: "warning",
  summary: "YAML turns an unquoted value into another",
  reason:
    "Without quotes, `1.10` is the number 1.1, `012` is 10, `no` is false, and Helm prints 20240101 as `2.0240101e+07`.",
  fix: "Put the value in quotes.",
  explain(problem) {
    if (problem.kind !== "coerced-value") return undefined;
    const { key, written, deployed, location } = problem;
    return {
      key: keyOf(location?.path, key, written),
      title: `${code(written)} is deployed as ${code(deployed)}`,
      message: `YAML does not read ${code(`${key}: ${written}`)} as text, so the manifests get ${code(deployed)}.`,
      cures: [
        {
          summary: `Put ${code(written)} in quotes.`,
          steps: [{ type: "replace", path: [key], from: written, to: written }],
        },
      ],
      fix: `Write ${code(`${key}: "${written}"`)}.`,
    };
  },
};
