import { isHook } from "../../../model/argocd/hooks.ts";
import type { Rule } from "../../analysis/rule.ts";
import { describeReference, referenceWaits } from "./reference.ts";

export const hookDeadlock: Rule = {
  id: "hook-deadlock",
  severity: "error",
  summary: "A hook needs something that comes only after it",
  reason:
    "Argo CD waits for a hook before it goes on, so a hook that needs a later resource waits for ever. Waves order resources only within a phase.",
  fix: "Make what it needs a hook of the same phase, or run the hook after it.",
  *check(context) {
    const waits = referenceWaits(
      context,
      ({ resource, cause }) => isHook(resource.annotations) && !cause.undeclared && cause.reference.via !== "host",
    );
    for (const wait of waits) yield describeReference(context, wait);
  },
};
