import { isMigration } from "../../analysis/losses.ts";
import { introducing, type Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { isHookJob } from "./jobs.ts";

export const migrationRunsAgain: Rule = {
  id: "migration-runs-again",
  severity: "note",
  summary: "A new migration hook must be safe to run twice",
  reason:
    "Every full sync and every retry runs it again, and a deadline stops it without undoing it. A selective sync, a self-heal and a rollback skip it.",
  fix: "Make it idempotent and transactional, and sync the whole Application when it matters.",
  *check(context) {
    for (const resource of introducing(context, (manifest) => isHookJob(manifest) && isMigration(manifest))) {
      yield {
        resource,
        title: `${named(resource)} must be safe to run twice`,
        message:
          "Every sync and every retry runs it again, and a deadline stops it without undoing it. A revert does not undo it either.",
      };
    }
  },
};
