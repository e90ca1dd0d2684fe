import { hasFailed } from "../io/argocd-api/replies.ts";
import type { LiveNode } from "../model/argocd/live.ts";
import { cannotStart, graceOf, isRunning, topOwner, whyStuck } from "../model/argocd/stuck.ts";
import type { SyncProgress } from "./progress.ts";
import { wentWell, wentWrong } from "./progress.ts";
import type { ApplicationStatus, OperationState } from "./status.ts";
import { isAutomated, revisionsIn, syncedRevisions } from "./status.ts";

/** What Argo CD shows of one Application, with what has been worked out about the merge. */
export interface Sighting {
  application: ApplicationStatus;
  /** Its status describes the merge or a later commit, and the spec that came with it. */
  hasSeenMerge: boolean;
  /** Its last operation syncs that. */
  operationHasMerge: boolean;
  /** Its resources and their pods. Only read once they can tell something. */
  nodes: LiveNode[];
  /** The resources that must end up in sync, as `Kind/name`. By default all. */
  touches?: string[];
}

export interface FollowClock {
  now: number;
  mergedAt: number;
  stuckMs: number;
}

/** Argo CD could not reach repo-server, Git or the cluster. It tries again by itself. */
const TEMPORARY =
  /Unavailable|DeadlineExceeded|deadline exceeded|connection re(fused|set)|i\/o timeout|failed to list refs/;

/** The message is Argo CD's, whole, and may quote a Secret. */
export type Trouble = Pick<SyncProgress, "resource" | "message">;

function trouble(resource: { kind: string; name: string } | undefined, message: string): Trouble {
  return { resource: resource && { kind: resource.kind, name: resource.name }, message };
}

export function unhealthyNode(nodes: LiveNode[], isMeant: (node: LiveNode) => boolean): Trouble | undefined {
  const node = nodes.find(isMeant);
  return node && trouble(topOwner(node, nodes), [node.reason, node.health?.message].filter(Boolean).join(": "));
}

const isDegraded = ({ health }: LiveNode): boolean => health?.status === "Degraded";
const isProgressing = ({ health }: LiveNode): boolean => health?.status === "Progressing";
/** A program may restart once or twice while it waits for another. */
const keepsCrashing = ({ reason = "", restarts = 0 }: LiveNode): boolean =>
  /CrashLoop|OOMKilled/.test(reason) && restarts > 2;

export function operationTrouble({ message, syncResult }: OperationState): Trouble {
  const results = syncResult?.resources ?? [];
  const failed = results.find(hasFailed);
  if (failed) return trouble(failed, failed.message || message);
  return trouble(
    results.find(({ kind, name }) => message.includes(`${kind}/${name}`)),
    message,
  );
}

/** An error that keeps any sync from starting, such as a failed render, and that came after the merge. */
function blockingCondition({ application, hasSeenMerge }: Sighting, { mergedAt }: FollowClock): Trouble | undefined {
  const condition = application.status.conditions.find(
    ({ type, message, lastTransitionTime = 0 }) =>
      (type === "ComparisonError" || type === "InvalidSpecError" || (type === "SyncError" && hasSeenMerge)) &&
      lastTransitionTime >= mergedAt &&
      !TEMPORARY.test(message),
  );
  return condition && trouble(undefined, condition.message);
}

type Seen = Pick<SyncProgress, "state"> & Trouble & { at?: number };

function whileRunning({ nodes, operationHasMerge }: Sighting, operation: OperationState, clock: FollowClock): Seen {
  const stuck = whyStuck(operation.message, nodes, clock.now - (operation.startedAt ?? clock.now), clock.stuckMs);
  if (!stuck) return { state: operationHasMerge ? "syncing" : "waiting" };
  const why = stuck.pod ? trouble(stuck.pod.owner, stuck.pod.reason) : operationTrouble(operation);
  return { state: operationHasMerge ? "stuck" : "held-up", ...why };
}

/** What a sync does not prune leaves an Application OutOfSync too, and so does drift that the change has no part in. */
function unsynced({ application, touches }: Sighting): Trouble | undefined {
  const { resources, sync } = application.status;
  // If it was compared with a later commit than it synced, being out of sync says nothing of that sync.
  if (String(revisionsIn(application, sync)) !== String(syncedRevisions(application))) return undefined;
  const resource = resources.find(
    ({ kind, name, status, requiresPruning }) =>
      status === "OutOfSync" && !requiresPruning && (touches?.includes(`${kind}/${name}`) ?? true),
  );
  return resource && trouble(resource, resource.health?.status === "Missing" ? "Missing" : "OutOfSync");
}

function afterSync({ application, nodes }: Sighting, syncedAt: number, clock: FollowClock): Seen {
  const { health, reconciledAt = clock.now } = application.status;
  // A paused rollout or a suspended CronJob is as its manifest asks.
  if (health?.status === "Healthy" || health?.status === "Suspended") {
    return { state: "healthy", at: Math.max(syncedAt, health.lastTransitionTime ?? reconciledAt) };
  }
  const waited = clock.now - syncedAt;
  const pod = unhealthyNode(nodes, cannotStart) ?? unhealthyNode(nodes, keepsCrashing);
  if ((pod || health?.status === "Degraded") && waited >= graceOf(clock.stuckMs)) {
    return { state: "degraded", ...(pod ?? unhealthyNode(nodes, isDegraded)) };
  }
  if (waited < clock.stuckMs) return { state: "syncing" };
  return { state: "stuck", ...(unhealthyNode(nodes, isDegraded) ?? unhealthyNode(nodes, isProgressing)) };
}

function stateOf(sighting: Sighting, clock: FollowClock): Seen {
  const { application, hasSeenMerge, operationHasMerge } = sighting;
  const { operationState: operation, sync, reconciledAt = 0 } = application.status;
  if (operation && isRunning(operation)) return whileRunning(sighting, operation, clock);
  if (operation && operationHasMerge && operation.phase !== "Succeeded") {
    return { state: "failed", at: operation.finishedAt, ...operationTrouble(operation) };
  }
  const condition = blockingCondition(sighting, clock);
  if (condition) return { state: "failed", ...condition };
  if (!hasSeenMerge) return { state: "waiting" };

  const syncedAt = operationHasMerge ? operation?.finishedAt : undefined;
  if (sync?.status === "Synced") return afterSync(sighting, syncedAt ?? clock.mergedAt, clock);
  if (syncedAt === undefined) return { state: isAutomated(application) ? "waiting" : "manual" };
  // Its status is stale until Argo CD has compared it again after the sync.
  if (reconciledAt < syncedAt) return { state: "syncing" };
  const left = unsynced(sighting);
  if (!left) return reconciledAt > syncedAt ? afterSync(sighting, syncedAt, clock) : { state: "syncing" };
  return clock.now - syncedAt >= graceOf(clock.stuckMs) ? { state: "out-of-sync", ...left } : { state: "syncing" };
}

export function secondsSinceMerge(at: number, { mergedAt }: FollowClock): number {
  return Math.max(Math.round((at - mergedAt) / 1000), 0);
}

/** The state that one poll shows of an Application that the change does not remove. */
export function progressOf(sighting: Sighting, clock: FollowClock): SyncProgress {
  const { at = clock.now, ...seen } = stateOf(sighting, clock);
  const { application } = sighting;
  const { operationState } = application.status;
  return {
    ...seen,
    final: false,
    seconds: wentWell(seen) || wentWrong(seen) ? secondsSinceMerge(at, clock) : undefined,
    automated: isAutomated(application),
    operationRuns: operationState !== undefined && isRunning(operationState),
    synced: String(syncedRevisions(application)),
  };
}

/** How far one that the change removes has come, while it is still there. */
export function removalProgressOf({ metadata, status }: ApplicationStatus, clock: FollowClock): SyncProgress {
  if (metadata.deletionTimestamp === undefined) return { state: "waiting", final: false };
  if (clock.now - metadata.deletionTimestamp < clock.stuckMs) return { state: "syncing", final: false };
  const message =
    status.conditions.find(({ type }) => type === "DeletionError")?.message ?? "Its deletion does not end";
  return { state: "stuck", final: false, seconds: secondsSinceMerge(clock.now, clock), ...trouble(undefined, message) };
}
