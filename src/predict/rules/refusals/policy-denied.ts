import { formatPath } from "../../../model/path.ts";
import { capitalized } from "../../../model/prose.ts";
import { fixForObjection, objectionKey, objectorOf, quoted } from "../../analysis/objections.ts";
import type { Rule } from "../../analysis/rule.ts";
import { SEVERITY_OF } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { consequenceOf, violations } from "./refusal.ts";

export const policyDenied: Rule = {
  id: "policy-denied",
  severity: "error",
  summary: "A policy or a quota refuses a write or a deletion",
  reason:
    "Admission runs after Argo CD's dry run, so the sync fails halfway. The policies are those in Git, as the cluster holds them at that step.",
  fix: "Change the manifest as the policy's message asks, or change the policy in an earlier pull request.",
  *check(context) {
    for (const { resource, violation, certainty, stage } of violations(context, "policy")) {
      const { objection, path } = violation;
      if (!objection) continue;
      const action = stage === "delete" ? `the deletion of ${named(resource)}` : named(resource);
      yield {
        resource,
        field: formatPath(path, resource.object) || undefined,
        key: objectionKey(objection),
        severity: SEVERITY_OF[certainty],
        title: `${capitalized(objectorOf(objection))} refuses ${action}`,
        message: `${capitalized(action)} is not admitted, ${consequenceOf(context, certainty)}. ${quoted(objection)}`,
        fix:
          stage === "delete"
            ? "Keep the manifest, or first change the policy so that it allows the deletion."
            : fixForObjection(objection),
        cause: `${certainty} ${objectionKey(objection)}`,
      };
    }
  },
};
