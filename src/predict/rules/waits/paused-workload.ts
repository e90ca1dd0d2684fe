import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { describeWait, waitsFor } from "./wait.ts";

export const pausedWorkload: Rule = {
  id: "paused-workload",
  severity: "error",
  summary: "The sync waits for a workload that is paused",
  reason:
    "A paused Rollout or Deployment, or a suspended Job, is neither healthy nor degraded, so the steps after it wait for a person. A new scheduling gate or `managedBy` waits for a controller, and only warns.",
  fix: "Put it in the last step, give the pause a duration, or promote it by hand during the sync.",
  *check(context) {
    for (const wait of waitsFor(context, "paused")) {
      const [workload, field] = [named(wait.resource), code(wait.cause.field)];
      const byController = {
        title: `${workload} waits for another controller`,
        message: `${field} holds it until a controller takes it on, and the cluster may have none that does.`,
        fix: `Check that the controller runs in this cluster, or remove ${field}.`,
      };
      const byHand = { title: `${workload} pauses`, message: `${field} holds it until someone resumes it.` };
      yield describeWait(context, wait, wait.likely ? byController : byHand);
    }
  },
};
