import { hasResourceOption } from "../../../model/argocd/options.ts";
import { stringAt } from "../../../model/json.ts";
import { differsOnlyInImages } from "../../../model/kube/pods.ts";
import { NO_FIX } from "../../../model/prose.ts";
import { restartsIn } from "../../analysis/restarts.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";

export const workloadsRestart: Rule = {
  id: "workloads-restart",
  severity: "note",
  summary: "The sync replaces a workload's pods",
  reason: "Any change to a pod template, even to a label or a checksum, rolls the pods.",
  fix: "Merge when a restart does no harm.",
  *check(context) {
    for (const { resource, isRecreated } of restartsIn(context)) {
      const isAtOnce = isRecreated || stringAt(resource.object, "spec", "strategy", "type") === "Recreate";
      const { old, now } = context.changes.find(({ manifest }) => manifest.key === resource.key) ?? {};
      // Everyone knows that a new image takes new pods.
      if (!isAtOnce && old && now && differsOnlyInImages(old, now)) continue;
      const isForced = isRecreated && hasResourceOption(resource.annotations, "Force=true");
      const text = `Take \`Force=true\` off ${named(resource)} again, or every later sync deletes its pods.`;
      yield {
        resource,
        checklist: isForced ? [{ action: "tidy", text }] : undefined,
        title: isAtOnce ? "Pods restart, with downtime" : "Pods restart",
        message: `${named(resource)} replaces its pods${isAtOnce ? " all at once" : ""}.`,
        fix: NO_FIX,
      };
    }
  },
};
