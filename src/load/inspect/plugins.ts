import type { Problem } from "../../model/inputs.ts";
import { code, list } from "../../model/prose.ts";
import type { Candidate } from "../select/candidates.ts";
import { pluginsUsedBy } from "../select/plugins.ts";

export function pluginProblems(plugins: Map<string, string>, candidates: Candidate[]): Problem[] {
  return [...plugins].flatMap(([name, path]): Problem[] => {
    const users = candidates
      .filter((candidate) => pluginsUsedBy(candidate).includes(name))
      .map(({ input }) => code(input.name));
    const message = `The definition of the plugin ${code(name)} changes. It renders ${list(users)}, and a plugin from a pull request is never run.`;
    const fix = `After the merge, restart repo-server, hard-refresh those Applications, and update ${code("SYNCPLAN_PLUGINS")}.`;
    return users.length ? [{ kind: "plugin-changed", introduced: true, message, fix, location: { path } }] : [];
  });
}
