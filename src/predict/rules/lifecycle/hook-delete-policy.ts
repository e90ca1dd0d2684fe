import { deletePolicies } from "../../../model/argocd/hooks.ts";
import { stringAt } from "../../../model/json.ts";
import { introducing, type Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { isHookJob } from "./jobs.ts";

function faultOf(manifest: Manifest): string | undefined {
  if (!isHookJob(manifest)) return undefined;
  const policies = deletePolicies(manifest.annotations);
  const hasFixedName = stringAt(manifest.object, "metadata", "name") !== undefined;
  if (hasFixedName && !policies.includes("BeforeHookCreation")) {
    if (!policies.includes("HookSucceeded"))
      return "stays after it succeeds. It then never runs again, and a change to it fails the sync";
    if (!policies.includes("HookFailed"))
      return "stays after it fails, and then fails every later sync until someone deletes it";
  }
  return policies.includes("HookFailed") ? "is deleted when the sync fails, and its logs with it" : undefined;
}

export const hookDeletePolicy: Rule = {
  id: "hook-delete-policy",
  severity: "note",
  summary: "A delete policy loses a hook's logs, or blocks its next run",
  reason: "Naming any policy turns off the default, `BeforeHookCreation`. `HookFailed` deletes the evidence.",
  fix: "Use `BeforeHookCreation`, with `HookSucceeded` if you like.",
  *check(context) {
    for (const resource of introducing(context, (manifest) => faultOf(manifest) !== undefined)) {
      yield {
        resource,
        title: "A hook's delete policy will get in the way",
        message: `${named(resource)} ${faultOf(resource)}.`,
        cause: faultOf(resource),
      };
    }
  },
};
