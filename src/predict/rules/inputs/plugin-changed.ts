import { code, list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";

export const pluginChanged: Rule = {
  id: "plugin-changed",
  severity: "warning",
  summary: "A config management plugin's definition changes",
  reason: "A plugin from a pull request is never run, and repo-server reads a new definition only when it restarts.",
  fix: "Restart repo-server after the merge, then hard-refresh the Applications that use the plugin.",
  explain(problem) {
    if (problem.kind !== "plugin-changed") return undefined;
    const { plugin, users } = problem;
    return {
      title: "A plugin's definition changes",
      message: `The definition of the plugin ${code(plugin)} changes. It renders ${list(users.map(code))}, and a plugin from a pull request is never run.`,
      fix: "After the merge, restart repo-server, hard-refresh those Applications, and update `SYNCPLAN_PLUGINS`.",
      key: plugin,
    };
  },
};
