import * as z from "zod";
import type { Expectation } from "./forecast.ts";

/** How far one Application has come since the merge. */
export const progressSchema = z.object({
  state: z.enum(["waiting", "manual", "syncing", "healthy", "deleted", "failed", "stuck", "degraded", "unknown"]),
  /** It is looked at no more. */
  final: z.boolean(),
  /** From the merge until it reached this state. */
  seconds: z.number().optional(),
  resource: z.object({ kind: z.string(), name: z.string() }).optional(),
  /** Argo CD's own words, or why nothing is known. */
  message: z.string().optional(),
  automated: z.boolean().optional(),
  /** An operation is running, which would keep the revert from being synced. */
  operationRuns: z.boolean().optional(),
});

export type SyncProgress = z.infer<typeof progressSchema>;

export interface FollowedApplication {
  expected: Expectation;
  progress: SyncProgress;
}

export function wentWrong({ state }: SyncProgress): boolean {
  return state === "failed" || state === "stuck" || state === "degraded";
}

export function wentWell({ state }: SyncProgress): boolean {
  return state === "healthy" || state === "deleted";
}

/** Whether the plan foretold it. Undefined while that is open, and where the plan made no claim. */
export function isAsPredicted({ expected, progress }: FollowedApplication): boolean | undefined {
  const { trigger, outcome, unhealthy } = expected;
  if (outcome === "unknown" || trigger === "unknown") return undefined;
  if (progress.state === "manual") return trigger === "manual";
  // A sync that waits for a Deployment hangs, and fails at its deadline. So a hang and a failure are one prediction.
  if (wentWrong(progress))
    return outcome !== "succeeds" || (unhealthy && !progress.operationRuns && progress.state !== "failed");
  return wentWell(progress) ? outcome === "succeeds" : undefined;
}
