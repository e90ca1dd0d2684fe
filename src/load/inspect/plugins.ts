import type { Problem } from "../../model/inputs/problem.ts";
import type { Candidate } from "../select/candidate.ts";
import { pluginsUsedBy } from "../select/plugins.ts";

/** `edited` has the file of each plugin whose definition changes. */
export function pluginProblems(edited: ReadonlyMap<string, string>, candidates: Candidate[]): Problem[] {
  return [...edited].flatMap(([plugin, path]): Problem[] => {
    const users = candidates
      .filter((candidate) => pluginsUsedBy(candidate).includes(plugin))
      .map(({ input }) => input.name);
    return users.length ? [{ kind: "plugin-changed", plugin, users, location: { path } }] : [];
  });
}
