import type { Rule } from "../../analysis/rule.ts";
import { allNamed, named } from "../../analysis/words.ts";
import { describeWait, waitsFor } from "./wait.ts";

export const claimInUse: Rule = {
  id: "claim-in-use",
  severity: "error",
  dependsOnPolicy: true,
  summary: "The sync waits for the deletion of a claim that pods still use",
  reason: "Kubernetes keeps a deleted claim for as long as a pod uses it, and Argo CD waits until it has gone.",
  fix: "Stop using the claim first, or prune it last with `PruneLast=true`.",
  *check(context) {
    for (const wait of waitsFor(context, "deletion")) {
      const message = `It is deleted while the pods of ${allNamed(wait.cause.holders)} still use it.`;
      yield describeWait(context, wait, { title: `${named(wait.resource)} stays Terminating`, message });
    }
  },
};
