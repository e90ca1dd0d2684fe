import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { describeWait, waitsFor } from "../waits/wait.ts";

export const alreadyUnhealthy: Rule = {
  id: "already-unhealthy",
  severity: "warning",
  traits: ["unhealthy"],
  summary: "The sync waits for a resource that is unhealthy now",
  reason:
    "Each step waits for all its resources, unchanged ones too, and this change does not replace the broken pods.",
  fix: "Get the resource healthy before you merge, or include its repair in this change.",
  *check(context) {
    for (const wait of waitsFor(context, "degraded")) {
      const message = `It shows ${wait.cause.degradedReason} in the cluster, and may stay that way.`;
      yield describeWait(context, wait, { title: `${named(wait.resource)} is not healthy now`, message });
    }
  },
};
