import { refKey } from "../../../model/kube/ref.ts";
import { NO_FIX } from "../../../model/prose.ts";
import { hookJobsIn, isMigration } from "../../analysis/losses.ts";
import type { Rule } from "../../analysis/rule.ts";
import { allNamed, named } from "../../analysis/words.ts";
import { neededName } from "./reference.ts";

export const waitsForOtherApplication: Rule = {
  id: "waits-for-other-application",
  severity: "warning",
  summary: "A sync needs what another Application brings",
  reason:
    "Applications sync independently. One that needs another's work waits, or fails and retries, until that has synced.",
  fix: "Merge and sync what it needs first.",
  *check(context) {
    const { operation } = context.merge;
    if (operation?.outcome !== "succeeds") return;
    for (const { resource, cause } of operation.waitedForPerson) {
      const needed = cause.type === "reference" ? neededName(context, cause) : "another resource";
      yield {
        resource,
        key: "target" in cause ? refKey(cause.target) : cause.type,
        title: `${named(resource)} waits for a manual sync`,
        message: `It needs ${needed}, which comes only when someone syncs another Application. This sync hangs until then.`,
      };
    }
    const [first] = operation.fixedByRetry;
    if (!first?.resource) return;
    const repeated = hookJobsIn(context.merge).filter(isMigration);
    yield {
      resource: first.resource,
      severity: "note",
      title: "The sync may need a retry",
      message: `${named(first.resource)} is refused if it comes before what it needs, which another Application or a later step brings. A retry gets past it${repeated.length ? `, and runs ${allNamed(repeated)} again` : ""}.`,
      fix: NO_FIX,
    };
  },
};
