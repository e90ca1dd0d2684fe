import type { ScriptResult } from "../../../model/argocd/health-script.ts";
import { code } from "../../../model/prose.ts";
import { obstacles, type Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { scriptObstacles } from "../../argocd/health-script.ts";

const BLOCKS = "While a health check fails, its Application has a ComparisonError, and no sync of it gets through.";

function faultOf({ stage, message }: NonNullable<ScriptResult["error"]>): string {
  if (stage === "compile") return `does not compile: ${code(message)}`;
  return `throws${message.includes("'status'") ? " while the object has no status" : ""}: ${code(message)}`;
}

function fixFor(error: ScriptResult["error"]): string | undefined {
  if (!error) return 'Have the script return "Progressing" while `obj.status` is nil.';
  if (/global '(string|math)'|index a string/.test(error.message))
    return 'Set `resource.customizations.useOpenLibs.GROUP_KIND: "true"` in `argocd-cm`, or do without that library.';
  return undefined;
}

export const healthCheckFails: Rule = {
  id: "health-check-fails",
  severity: "error",
  summary: "A team's own Lua health check does not compile, throws, or fails a new object",
  reason: `Argo CD runs the script as soon as an object is applied, before its operator has written a status. ${BLOCKS}`,
  fix: "Correct the script in `argocd-cm`, and test each field for nil before reading below it. `argocd admin settings resource-overrides health` tries it on a manifest.",
  *check(context) {
    const { changes, after, merge } = context;
    const met = obstacles(context, "health-script");
    for (const { before, after: added } of changes) {
      const resource = added && !before ? after.get(added.key)?.stored : undefined;
      const awaited = met.find((one) => one.resource.key === added?.key);
      const obstacle = awaited ?? (resource && scriptObstacles({ ...context, cluster: after }, resource)[0]);
      if (!obstacle || !added || (!obstacle.error && !awaited)) continue;
      const { error, certainty } = obstacle;
      const fails = certainty === "certain" && merge.operation?.outcome === "fails";
      const unless = certainty === "certain" ? "" : " unless its operator is quicker";
      yield {
        resource: added,
        severity: fails ? "error" : "warning",
        title: `The health check of ${named(added)} ${error ? "fails" : "calls it Degraded at first"}`,
        message: `The Lua script for its kind ${error ? faultOf(error) : "returns Degraded while the object has no status"}.${awaited ? ` The sync fails${unless}.` : ""}${error ? ` ${BLOCKS}` : ""}`,
        fix: fixFor(error),
        cause: `${added.groupKind} ${error?.message}`,
        needsNoEdit: true,
      };
    }
  },
  explain(problem) {
    if (problem.kind !== "health-script") return undefined;
    const { groupKind, error } = problem;
    return {
      severity: "warning",
      key: groupKind,
      title: `The health check for ${code(groupKind.replace(/^\//, ""))} fails`,
      message: `Its Lua script ${faultOf(error)}. ${BLOCKS}`,
      fix: fixFor(error),
    };
  },
};
