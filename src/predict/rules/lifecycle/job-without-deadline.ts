import { at } from "../../../model/json.ts";
import { introducing, type Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { isHookJob } from "./jobs.ts";

export const jobWithoutDeadline: Rule = {
  id: "job-without-deadline",
  severity: "note",
  summary: "A hook Job has no deadline",
  reason: "A sync has no timeout, so a Job whose pod cannot start or never ends blocks every later sync.",
  fix: "Set `activeDeadlineSeconds` on the Job.",
  *check(context) {
    for (const resource of introducing(
      context,
      (manifest) => isHookJob(manifest) && !at(manifest.object, "spec", "activeDeadlineSeconds"),
    )) {
      yield {
        resource,
        title: "A hook has no deadline",
        message: `If ${named(resource)} ever gets stuck, the sync waits for ever.`,
      };
    }
  },
};
