import { at, equal, stringAt } from "../../../model/json.ts";
import { NO_FIX } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { JOB } from "../../cluster/api/kind-names.ts";
import { runsPods } from "../../cluster/registry.ts";

export const workloadsRestart: Rule = {
  id: "workloads-restart",
  severity: "note",
  summary: "The sync replaces a workload's pods",
  reason: "Any change to a pod template, even to a label or a checksum, rolls the pods.",
  fix: "Merge when a restart does no harm.",
  *check({ merge, before }) {
    for (const { manifest: resource, action, listed } of merge.done) {
      if (!listed || (action !== "update" && action !== "recreate") || resource.is(JOB) || !runsPods(resource))
        continue;
      const isSame = equal(
        at(before.get(resource.key)?.stored.object, "spec", "template"),
        at(resource.object, "spec", "template"),
      );
      if (action === "update" && (isSame || stringAt(resource.object, "spec", "updateStrategy", "type") === "OnDelete"))
        continue;
      const isAtOnce = action === "recreate" || stringAt(resource.object, "spec", "strategy", "type") === "Recreate";
      yield {
        resource,
        title: isAtOnce ? "Pods restart, with downtime" : "Pods restart",
        message: `${named(resource)} replaces its pods${isAtOnce ? " all at once" : ""}.`,
        fix: NO_FIX,
      };
    }
  },
};
