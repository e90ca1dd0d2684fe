import type { LiveNode } from "../model/argocd/live.ts";
import { gist } from "../model/argocd/messages.ts";
import type { Ref } from "../model/kube/ref.ts";
import { refKey } from "../model/kube/ref.ts";
import { hiderOf } from "../model/secrets/hide.ts";
import type { SyncProgress } from "./progress.ts";
import type { ApplicationStatus, OperationState } from "./status.ts";
import { isAutomated } from "./status.ts";

/** What Argo CD shows of one Application, with what has been worked out about the merge. */
export interface Sighting {
  application: ApplicationStatus;
  /** Its status describes the merge or a later commit, and the spec that came with it. */
  hasSeenMerge: boolean;
  /** Its last operation syncs that. */
  operationHasMerge: boolean;
  /** Its resources and their pods. Only read while they are not healthy. */
  nodes: LiveNode[];
}

export interface FollowClock {
  now: number;
  mergedAt: number;
  stuckMs: number;
}

/** A Degraded resource gets this share of the time to recover: an autoscaler's first minute is often Degraded. */
const GRACE_SHARE = 1 / 15;

/** Argo CD could not reach repo-server, Git or the cluster. It tries again by itself. */
const TEMPORARY =
  /Unavailable|DeadlineExceeded|deadline exceeded|connection re(fused|set)|i\/o timeout|failed to list refs/;

/** Reasons for which a pod does not start until someone acts. A crash is not one: its program may only be waiting. */
const CANNOT_START = /^(ErrImagePull|ImagePullBackOff|InvalidImageName|CreateContainerConfigError)$/;

type Trouble = Pick<SyncProgress, "resource" | "message">;

function trouble(resource: { kind: string; name: string } | undefined, message: string): Trouble {
  return { resource: resource && { kind: resource.kind, name: resource.name }, message: hiderOf([])(gist(message)) };
}

function topOwner(node: LiveNode, nodes: LiveNode[]): Ref {
  const owner = node.owner && nodes.find(({ ref }) => node.owner && refKey(ref) === refKey(node.owner));
  return owner ? topOwner(owner, nodes.toSpliced(nodes.indexOf(node), 1)) : node.ref;
}

function unhealthyNode(nodes: LiveNode[], isMeant: (node: LiveNode) => boolean): Trouble | undefined {
  const node = nodes.find(isMeant);
  return node && trouble(topOwner(node, nodes), [node.reason, node.health?.message].filter(Boolean).join(": "));
}

const cannotStart = ({ reason }: LiveNode): boolean => CANNOT_START.test(reason ?? "");
const isDegraded = ({ health }: LiveNode): boolean => health?.status === "Degraded";
const isProgressing = ({ health }: LiveNode): boolean => health?.status === "Progressing";

function operationTrouble({ message, syncResult }: OperationState): Trouble {
  const results = syncResult?.resources ?? [];
  const failed = results.find(({ status, hookPhase }) => status === "SyncFailed" || /Failed|Error/.test(hookPhase));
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

type Judged = Omit<SyncProgress, "final" | "automated" | "operationRuns" | "seconds"> & { at?: number };

function whileRunning({ nodes, operationHasMerge }: Sighting, operation: OperationState, clock: FollowClock): Judged {
  // An earlier sync that is still running counts from the merge: it holds this one up since then.
  const waited = clock.now - Math.max(operation.startedAt ?? 0, clock.mergedAt);
  const pod = operationHasMerge ? unhealthyNode(nodes, cannotStart) : undefined;
  if (pod && waited >= clock.stuckMs * GRACE_SHARE) return { state: "stuck", ...pod };
  if (waited >= clock.stuckMs) return { state: "stuck", ...operationTrouble(operation) };
  return { state: operationHasMerge ? "syncing" : "waiting" };
}

function afterSync({ application, nodes }: Sighting, syncedAt: number, clock: FollowClock): Judged {
  const { health, reconciledAt = clock.now } = application.status;
  // A paused rollout or a suspended CronJob is as its manifest asks.
  if (health?.status === "Healthy" || health?.status === "Suspended") {
    return { state: "healthy", at: Math.max(syncedAt, health.lastTransitionTime ?? reconciledAt) };
  }
  const waited = clock.now - syncedAt;
  const pod = unhealthyNode(nodes, cannotStart);
  if ((pod || health?.status === "Degraded") && waited >= clock.stuckMs * GRACE_SHARE) {
    return { state: "degraded", ...(pod ?? unhealthyNode(nodes, isDegraded)) };
  }
  if (waited < clock.stuckMs) return { state: "syncing" };
  return { state: "stuck", ...(unhealthyNode(nodes, isDegraded) ?? unhealthyNode(nodes, isProgressing)) };
}

function stateOf(sighting: Sighting, clock: FollowClock): Judged {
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
  // What a sync does not prune leaves it OutOfSync. Its health counts once it has been compared again.
  return reconciledAt > syncedAt ? afterSync(sighting, syncedAt, clock) : { state: "syncing" };
}

function isRunning({ phase }: OperationState): boolean {
  return phase === "Running" || phase === "Terminating";
}

export function secondsSinceMerge(at: number, { mergedAt }: FollowClock): number {
  return Math.max(Math.round((at - mergedAt) / 1000), 0);
}

/** How far an Application that should be there has come. */
export function judge(sighting: Sighting, clock: FollowClock): SyncProgress {
  const { at = clock.now, ...judged } = stateOf(sighting, clock);
  const { operationState } = sighting.application.status;
  const final = !["waiting", "manual", "syncing"].includes(judged.state);
  return {
    ...judged,
    final,
    seconds: final ? secondsSinceMerge(at, clock) : undefined,
    automated: isAutomated(sighting.application),
    operationRuns: operationState !== undefined && isRunning(operationState),
  };
}

/** How far one that the change removes has come, while it is still there. */
export function judgeRemoval({ metadata, status }: ApplicationStatus, clock: FollowClock): SyncProgress {
  if (metadata.deletionTimestamp === undefined) return { state: "waiting", final: false };
  if (clock.now - metadata.deletionTimestamp < clock.stuckMs) return { state: "syncing", final: false };
  const message =
    status.conditions.find(({ type }) => type === "DeletionError")?.message ?? "Its deletion does not end";
  return { state: "stuck", final: true, seconds: secondsSinceMerge(clock.now, clock), ...trouble(undefined, message) };
}
