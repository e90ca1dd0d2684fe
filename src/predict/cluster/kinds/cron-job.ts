import type { Kind } from "./kind.ts";

export const cronJob: Kind = { groupKind: "batch/CronJob", runsToCompletion: true };
