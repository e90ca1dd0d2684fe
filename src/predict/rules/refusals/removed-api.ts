import { code } from "../../../model/prose.ts";
import { obstacles, type Rule, SEVERITY_OF } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { consequenceOf } from "./refusal.ts";

export const removedApi: Rule = {
  id: "removed-api",
  severity: "error",
  summary: "The cluster does not serve a built-in API version or kind",
  reason:
    "Argo CD checks every kind before its first write, and fails the whole sync for one that the cluster does not know.",
  fix: "Use an API version that the cluster serves. If its Kubernetes version is not the assumed one, configure that.",
  *check(context) {
    for (const { resource, unserved, certainty } of obstacles(context, "unserved")) {
      if (unserved.why === "crd-missing" || unserved.why === "no-such-version") continue;
      const { version } = context.after.facts.api;
      const problem =
        unserved.why === "removed"
          ? `which Kubernetes removed in ${unserved.since}`
          : `where Kubernetes ${version} has no such kind${unserved.why === "not-enabled" ? " by default" : ""}`;
      yield {
        resource,
        severity: SEVERITY_OF[certainty],
        title: `${named(resource)} uses an API that is not served`,
        message: `${named(resource)} uses ${code(resource.apiVersion)}, ${problem}, ${consequenceOf(context, certainty)}.`,
        fix: unserved.instead && `Use ${code(unserved.instead)}.`,
        cause: `${certainty} ${resource.apiVersion} ${resource.ref.kind}`,
      };
    }
  },
};
