import pLimit from "p-limit";
import type { ArgoSnapshot, HeldApplication } from "../../follow/argocd.ts";
import { withSnapshot } from "../../follow/argocd.ts";
import { newPodsIn } from "../../follow/pods.ts";
import type { SyncProgress } from "../../follow/progress.ts";
import { wentWrong } from "../../follow/progress.ts";
import { operationTrouble, progressOf, unhealthyNode } from "../../follow/sighting.ts";
import type { ApplicationStatus } from "../../follow/status.ts";
import { revisionsIn, syncedRevisions } from "../../follow/status.ts";
import type { RuntimeSettings } from "../../io/settings/settings.ts";
import type { ListedApplication } from "../../load/survey.ts";
import { cannotStart, isRunning } from "../../model/argocd/stuck.ts";
/** What is the matter with an Application, the gravest first. */
export const CONDITIONS = ["stuck", "failed", "unhealthy", "drifted", "manual", "syncing", "unknown"] as const;

export interface Troubled {
  expected: ListedApplication;
  condition: (typeof CONDITIONS)[number];
  progress: SyncProgress;
  /** The commits that it was compared with, and that it last synced. */
  compared: string[];
  synced: string[];
  /** Whether its last operation is what went wrong. */
  isFromSync: boolean;
}

const AT_ONCE = 8;

function isWell({ status: { sync, health, operationState: operation, conditions } }: ApplicationStatus): boolean {
  const isHealthy = health?.status === "Healthy" || health?.status === "Suspended";
  const isQuiet = !operation || operation.phase === "Succeeded";
  return sync?.status === "Synced" && isHealthy && isQuiet && !conditions.some(({ type }) => type.endsWith("Error"));
}

function conditionOf({ state }: SyncProgress, { status }: ApplicationStatus): Troubled["condition"] | undefined {
  const isOutOfSync = status.sync?.status === "OutOfSync";
  // Argo CD tries a failed sync five more times, and nobody on call should have to wait for that.
  if (state === "syncing" && status.operationState?.phase === "Running" && status.operationState.retryCount)
    return "failed";
  if (state === "stuck") return status.operationState && isRunning(status.operationState) ? "stuck" : "unhealthy";
  if (state === "failed") return "failed";
  if (state === "degraded") return "unhealthy";
  if (status.sync?.status !== "Synced" && !isOutOfSync) return "unknown";
  if (state === "syncing" && !(isOutOfSync && status.operationState?.phase === "Succeeded")) return "syncing";
  return isOutOfSync ? "drifted" : undefined;
}

async function troubleOf(
  expected: ListedApplication,
  held: HeldApplication,
  snapshot: ArgoSnapshot,
  stuckMs: number,
): Promise<Troubled | undefined> {
  const { application } = held;
  if (isWell(application)) return undefined;
  const { operationState: operation, sync, resources } = application.status;
  // A failed operation is history once the Application is in sync without it.
  const operationHasMerge =
    operation !== undefined && (isRunning(operation) || operation.phase === "Succeeded" || sync?.status !== "Synced");
  const sighting = {
    application,
    hasSeenMerge: true,
    operationHasMerge,
    nodes: await snapshot.nodes(held),
    touches: [],
  };
  // With the merge at time 0, every pod and every error counts, however old.
  const clock = { now: Date.now(), mergedAt: 0, stuckMs };
  const seen = progressOf(sighting, clock);
  const pod = unhealthyNode(sighting.nodes, cannotStart) ?? newPodsIn(sighting.nodes, 0).crash;
  const isPodDown = pod && !wentWrong(seen) && !seen.operationRuns;
  const progress: SyncProgress = isPodDown ? { ...seen, state: "degraded", ...pod } : seen;
  const condition = conditionOf(progress, application);
  const differing = resources.find(({ status }) => status === "OutOfSync");
  const cause =
    condition === "drifted" ? { resource: differing && { kind: differing.kind, name: differing.name } } : {};
  const retried = condition === "failed" && operation && !progress.message ? operationTrouble(operation) : {};
  return (
    condition && {
      expected,
      condition,
      progress: { ...progress, ...cause, ...retried },
      compared: revisionsIn(application, sync),
      synced: syncedRevisions(application),
      isFromSync:
        operationHasMerge && (condition === "stuck" || condition === "unhealthy" || operation?.phase !== "Succeeded"),
    }
  );
}

/** Asks Argo CD once for all these Applications, and again only for those that are not well. `seen` are those that it has. */
export function findTrouble(
  listed: ListedApplication[],
  runtime: RuntimeSettings,
): Promise<{ seen: number; troubled: Troubled[] }> {
  return withSnapshot(runtime, listed, async (snapshot) => {
    const held = listed.flatMap((expected) =>
      snapshot
        .candidates(expected)
        .slice(0, 1)
        .map((one) => ({ expected, one })),
    );
    const found = await pLimit(AT_ONCE).map(held, ({ expected, one }) =>
      troubleOf(expected, one, snapshot, runtime.live.stuckSeconds * 1000),
    );
    return { seen: held.length, troubled: found.flatMap((each) => each ?? []) };
  });
}
