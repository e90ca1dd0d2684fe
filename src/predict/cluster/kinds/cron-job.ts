import { CronExpressionParser } from "cron-parser";
import { stringAt } from "../../../model/json.ts";
import { SUBDOMAIN } from "../validation/names.ts";
import { invalid } from "../validation/violation.ts";
import { checkBatchWorkload } from "../validation/workload.ts";
import type { Kind } from "./kind.ts";

function isSchedule(schedule: string): boolean {
  if (/^(@|TZ=|CRON_TZ=)/.test(schedule)) return true;
  try {
    CronExpressionParser.parse(schedule);
    return schedule.trim().split(/\s+/).length === 5;
  } catch (error) {
    // The parser also rejects days that never come and repeated values, which Kubernetes takes.
    return /day of month|duplicate/i.test(String(error));
  }
}

export const cronJob: Kind = {
  groupKind: "batch/CronJob",
  // It adds eleven characters to name its Jobs.
  nameFormat: { ...SUBDOMAIN, longest: 52 },
  runsToCompletion: true,
  *validate(object) {
    yield* checkBatchWorkload(object);
    const schedule = stringAt(object, "spec", "schedule");
    if (schedule && !isSchedule(schedule)) yield invalid(["spec", "schedule"], "is not a cron schedule of five fields");
  },
};
