import { NO_FIX } from "../../../model/prose.ts";
import { hookJobsIn, isMigration } from "../../review/losses.ts";
import { allNamed, named } from "../../review/words.ts";
import type { Rule } from "../rule.ts";
import { neededName } from "./reference.ts";

export const waitsForOtherApplication: Rule = {
  id: "waits-for-other-application",
  severity: "warning",
  summary: "A sync needs what another Application brings",
  reason:
    "Applications sync independently. One that needs another's work waits, or fails and retries, until that has synced.",
  fix: "Merge and sync what it needs first.",
  *check(review) {
    const { operation } = review.merge;
    if (operation?.outcome !== "succeeds") return;
    for (const { resource, cause } of operation.waitedForPerson) {
      const needed = cause.type === "reference" ? neededName(review, cause) : "another resource";
      yield {
        resource,
        title: `${named(resource)} waits for a manual sync`,
        message: `It needs ${needed}, which comes only when someone syncs another Application. This sync hangs until then.`,
      };
    }
    const [first] = operation.overcome;
    if (!first?.resource) return;
    const repeated = hookJobsIn(review.merge).filter(isMigration);
    yield {
      resource: first.resource,
      severity: "note",
      title: "The sync may need a retry",
      message: `${named(first.resource)} can be refused at first. A retry gets past it${repeated.length ? `, and runs ${allNamed(repeated)} again` : ""}.`,
      fix: NO_FIX,
    };
  },
};
