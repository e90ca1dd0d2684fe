import type { NewPods } from "./pods.ts";
import type { SyncProgress } from "./progress.ts";
import { hasResult, wentWell, wentWrong } from "./progress.ts";
import type { FollowClock, Trouble } from "./sighting.ts";
import { secondsSinceMerge } from "./sighting.ts";
// Each poll of Argo CD shows one state. This file joins successive polls into the result of a merge.

export interface Look {
  progress: SyncProgress;
  pods?: NewPods;
}

export interface WatchClock extends FollowClock {
  /** How long a healthy Application is still watched. */
  watchMs: number;
}

function afterReplacement(
  earlier: SyncProgress,
  seen: SyncProgress,
  replaced: "reverted" | "superseded",
): SyncProgress {
  if (wentWrong(earlier)) return { ...earlier, replaced, operationRuns: false, final: true };
  return { ...(hasResult(earlier) ? earlier : seen), final: true };
}

/** Pods may restart while they start. Only what comes after "healthy" counts. */
function crashSince(watch: NonNullable<SyncProgress["watch"]>, pods: NewPods | undefined): Trouble | undefined {
  return pods?.crash ?? (pods && pods.restarts > watch.restarts ? pods.mostRestarted : undefined);
}

function whileWatched(earlier: SyncProgress, { progress: seen, pods }: Look, clock: WatchClock): SyncProgress {
  const { watch = { since: clock.now, restarts: 0 } } = earlier;
  const crash = crashSince(watch, pods);
  if (crash)
    return { ...earlier, state: "crashing", ...crash, seconds: secondsSinceMerge(clock.now, clock), final: false };
  if (seen.state === "degraded" || seen.state === "out-of-sync") return seen;
  const state = seen.state === "healthy" ? "healthy" : earlier.state;
  const isOver = state === "healthy" && clock.now - watch.since >= clock.watchMs;
  return { ...earlier, state, done: seen.done ?? earlier.done, final: isOver };
}

export function nextProgress(earlier: SyncProgress, look: Look, clock: WatchClock): SyncProgress {
  const { progress: seen, pods } = look;
  if (seen.state === "reverted" || seen.state === "superseded") return afterReplacement(earlier, seen, seen.state);
  const isLaterSync = seen.synced !== undefined && seen.synced !== earlier.synced;
  if (earlier.watch && !wentWrong(earlier)) {
    // What another commit's sync does is that commit's result.
    return isLaterSync && wentWell(earlier) ? { ...earlier, final: true } : whileWatched(earlier, look, clock);
  }
  // Between two crashes a pod looks healthy, and so does a sync between two attempts.
  const isStillWrong = wentWrong(earlier) && (!hasResult(seen) || (earlier.state === "crashing" && !isLaterSync));
  if (isStillWrong)
    return { ...earlier, operationRuns: seen.operationRuns ?? earlier.operationRuns, done: seen.done ?? earlier.done };
  if (seen.state === earlier.state && wentWrong(seen)) return { ...seen, seconds: earlier.seconds };
  if (!hasResult(seen) || wentWrong(seen)) return seen;
  const recovered = { ...seen, recoveredFrom: wentWrong(earlier) ? earlier.state : undefined };
  if (seen.state === "deleted") return recovered;
  return whileWatched({ ...recovered, watch: { since: clock.now, restarts: pods?.restarts ?? 0 } }, look, clock);
}
