import { named } from "../../review/words.ts";
import type { Rule } from "../rule.ts";
import { describeReference, referenceWaits } from "./reference.ts";

export const databaseNotReady: Rule = {
  id: "database-not-ready",
  severity: "error",
  summary: "A pod seems to connect to a database that comes later",
  reason:
    "The Service that its variable names is created in a later step. Only the container knows whether it waits, so from Git alone this is a warning.",
  fix: "Run it in a wave after the database.",
  *check(review) {
    for (const wait of referenceWaits(review, ({ cause }) => cause.reference.via === "host")) {
      const observation = describeReference(review, wait);
      yield {
        ...observation,
        fix: observation.chain
          ? `Run ${named(wait.resource)} in the Sync phase, in a wave after the database.`
          : observation.fix,
      };
    }
  },
};
