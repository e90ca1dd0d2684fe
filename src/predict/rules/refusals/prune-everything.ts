import { obstacles, type Rule } from "../../analysis/rule.ts";
import { allNamed } from "../../analysis/words.ts";

export const pruneEverything: Rule = {
  id: "prune-everything",
  severity: "error",
  dependsOnPolicy: true,
  summary: "An automated Application would lose all its resources",
  reason:
    "Argo CD refuses an automated sync that prunes everything, unless `allowEmpty` is set. Usually a path or a pattern is wrong.",
  fix: "Check the source's path and its include pattern. To empty it on purpose, set `automated.allowEmpty`.",
  *check(context) {
    if (!obstacles(context, "empty").length) return;
    yield {
      title: "The Application renders nothing",
      message: `Argo CD refuses to prune every resource of an Application, so ${allNamed(context.merge.trace.comparison?.resources.map(({ manifest }) => manifest) ?? [])} stay, and nothing syncs.`,
    };
  },
};
