import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { describeReference, referenceWaits } from "./reference.ts";

export const databaseNotReady: Rule = {
  id: "database-not-ready",
  severity: "error",
  summary: "A pod seems to connect to a database that comes later",
  reason:
    "The Service that its variable names is created in a later step. Only the container knows whether it waits, so from Git alone this is a warning.",
  fix: "Run it in a wave after the database.",
  *check(context) {
    for (const wait of referenceWaits(context, ({ cause }) => cause.reference.via === "host")) {
      const observation = describeReference(context, wait);
      yield {
        ...observation,
        fix: observation.chain
          ? `Run ${named(wait.resource)} in the Sync phase, in a wave after the database.`
          : observation.fix,
      };
    }
  },
};
