import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { describeWait, waitsFor } from "./wait.ts";

export const pausedWorkload: Rule = {
  id: "paused-workload",
  severity: "error",
  summary: "The sync waits for a workload that is paused",
  reason:
    "A paused Rollout or Deployment, or a suspended Job, is neither healthy nor degraded, so the steps after it wait for a person.",
  fix: "Put it in the last step, give the pause a duration, or promote it by hand during the sync.",
  *check(context) {
    for (const wait of waitsFor(context, "paused")) {
      yield describeWait(context, wait, {
        title: `${named(wait.resource)} pauses`,
        message: `${code(wait.cause.field)} holds it until someone resumes it.`,
      });
    }
  },
};
