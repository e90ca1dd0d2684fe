import * as z from "zod";
import type { Expectation } from "./forecast.ts";

const state = z.enum([
  "waiting",
  "held-up",
  "manual",
  "syncing",
  "healthy",
  "inactive",
  "deleted",
  "failed",
  "stuck",
  "degraded",
  "out-of-sync",
  "crashing",
  "reverted",
  "superseded",
  "unknown",
]);

/** How far one Application has come since the merge. */
export const progressSchema = z.object({
  state,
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
  /** What had gone wrong before it recovered. */
  recoveredFrom: state.optional(),
  /** What a later commit did to the change, after it had gone wrong. */
  replaced: state.extract(["reverted", "superseded"]).optional(),
  /** When it was first seen healthy, and how often its new pods had restarted by then. */
  watch: z.object({ since: z.number(), restarts: z.number() }).optional(),
  /** The revisions of the last operation, as one text. */
  synced: z.string().optional(),
  /** The positions in its checklist of what is done. */
  done: z.array(z.number()).optional(),
});

export type SyncProgress = z.infer<typeof progressSchema>;
export type SyncState = SyncProgress["state"];

export interface FollowedApplication {
  expected: Expectation;
  progress: SyncProgress;
}

const WRONG: readonly SyncState[] = ["failed", "stuck", "degraded", "out-of-sync", "crashing"];

export function wentWrong({ state }: Pick<SyncProgress, "state">): boolean {
  return WRONG.includes(state);
}

export function wentWell({ state }: Pick<SyncProgress, "state">): boolean {
  return state === "healthy" || state === "deleted";
}

/** Whether Argo CD has been seen to end the sync, well or not. */
export function hasResult(progress: SyncProgress): boolean {
  return wentWell(progress) || wentWrong(progress) || progress.state === "inactive";
}

/** Whether the plan foretold it. Undefined while that is open, and where the plan made no claim. */
export function isAsPredicted({ expected, progress }: FollowedApplication): boolean | undefined {
  const { trigger, outcome, unhealthy } = expected;
  const { state, recoveredFrom, operationRuns } = progress;
  if (outcome === "unknown" || trigger === "unknown") return undefined;
  if (state === "manual") return trigger === "manual";
  // A sync that waits for a Deployment hangs, and fails at its deadline. So a hang and a failure are one prediction.
  if (wentWrong(progress) || recoveredFrom)
    return outcome !== "succeeds" || (unhealthy && !operationRuns && (recoveredFrom ?? state) !== "failed");
  return hasResult(progress) ? outcome === "succeeds" : undefined;
}
