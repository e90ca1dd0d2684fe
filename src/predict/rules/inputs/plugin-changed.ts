import type { Rule } from "../../analysis/rule.ts";

export const pluginChanged: Rule = {
  id: "plugin-changed",
  severity: "warning",
  summary: "A config management plugin's definition changes",
  reason: "A plugin from a pull request is never run, and repo-server reads a new definition only when it restarts.",
  fix: "Restart repo-server after the merge, then hard-refresh the Applications that use the plugin.",
  explains: { kind: "plugin-changed", title: "A plugin's definition changes" },
};
