import { code } from "../../../model/prose.ts";
import { named } from "../../review/words.ts";
import type { Rule } from "../rule.ts";
import { describeWait, waitsFor } from "./wait.ts";

export const pausedWorkload: Rule = {
  id: "paused-workload",
  severity: "error",
  summary: "The sync waits for a workload that is paused",
  reason:
    "A paused Rollout or Deployment, or a suspended Job, is neither healthy nor degraded, so the steps after it wait for a person.",
  fix: "Put it in the last step, give the pause a duration, or promote it by hand during the sync.",
  *check(review) {
    for (const wait of waitsFor(review, "paused")) {
      yield describeWait(review, wait, {
        title: `${named(wait.resource)} pauses`,
        message: `${code(wait.cause.field)} holds it until someone resumes it.`,
      });
    }
  },
};
