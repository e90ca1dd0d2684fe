import { code } from "../../../model/prose.ts";
import { keyOf } from "../../../util/hash.ts";
import type { Rule } from "../../analysis/rule.ts";

export const repeatedKey: Rule = {
  id: "repeated-key",
  severity: "warning",
  summary: "Manifests or values get a key twice",
  reason: "Helm and Argo CD take the last one, and drop all that stands under the first.",
  fix: "Merge the two into one. If they belong to two objects, put `---` between those.",
  explain(problem) {
    if (problem.kind !== "repeated-key") return undefined;
    const { key, lostLine, location } = problem;
    const file = code(location?.path ?? "");
    return {
      key: keyOf(location?.path, key),
      title: `The key ${code(key)} appears twice`,
      message: lostLine
        ? `In ${file}, the one on line ${location?.line} replaces the one on line ${lostLine}, which is not deployed.`
        : `In the output of ${file}, the second replaces the first, which is not deployed.`,
    };
  },
};
