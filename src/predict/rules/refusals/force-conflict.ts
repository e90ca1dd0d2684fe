import { type Rule, SEVERITY_OF } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { consequenceOf, violations } from "./refusal.ts";

export const forceConflict: Rule = {
  id: "force-conflict",
  severity: "error",
  summary: "`Force=true` meets server-side apply",
  reason: "kubectl refuses `--force` together with `--server-side`, whether or not the object has changed.",
  fix: "Add `Replace=true` or `ServerSideApply=false` to the resource's sync options, or remove `Force=true`.",
  *check(context) {
    for (const { resource, certainty } of violations(context, "force-conflict")) {
      yield {
        resource,
        severity: SEVERITY_OF[certainty],
        title: `${named(resource)} cannot be applied`,
        message: `${named(resource)} has \`Force=true\` under server-side apply, which kubectl refuses, ${consequenceOf(context, certainty)}.`,
        cause: certainty,
      };
    }
  },
};
