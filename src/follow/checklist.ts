import { isRunning, topOwner } from "../model/argocd/stuck.ts";
import type { ChecklistItem } from "../model/checklist.ts";
import { inChecklistOrder, momentOf, terminateItem } from "../model/checklist.ts";
import type { Ref } from "../model/kube/ref.ts";
import { uniqueBy } from "../util/group.ts";
import { isSince } from "./pods.ts";
import type { FollowedApplication, SyncProgress } from "./progress.ts";
import type { Sighting } from "./sighting.ts";

/** Whether Argo CD shows that it is done. Undefined for what Argo CD cannot show. */
function isDone({ action, resource }: ChecklistItem, sighting: Sighting, mergedAt: number): boolean | undefined {
  const { application, nodes, hasSeenMerge, operationHasMerge } = sighting;
  const { operationState: operation, sync } = application.status;
  const isSynced =
    (operationHasMerge && operation?.phase === "Succeeded") || (hasSeenMerge && sync?.status === "Synced");
  const isIt = ({ kind, name }: Ref): boolean => kind === resource?.kind && name === resource.name;
  switch (action) {
    case "sync-root":
    case "sync":
      return isSynced;
    case "terminate":
      return isSynced || (hasSeenMerge && !(operation && isRunning(operation)));
    case "delete":
      return (
        isSynced || (hasSeenMerge && nodes.filter(({ ref }) => isIt(ref)).every((node) => isSince(node, mergedAt)))
      );
    case "restart": {
      const pods = nodes.filter((node) => node.ref.kind === "Pod" && isIt(topOwner(node, nodes)));
      const appliedAt = operationHasMerge ? (operation?.startedAt ?? mergedAt) : mergedAt;
      return isSynced && pods.every((pod) => isSince(pod, appliedAt));
    }
    default:
      return undefined;
  }
}

/** Adds what is done. A change whose pods have yet to be restarted is not in effect. */
export function withChecklist(
  seen: SyncProgress,
  { expected, progress }: FollowedApplication,
  sighting: Sighting,
  mergedAt: number,
): SyncProgress {
  const { checklist = [] } = expected;
  const done = checklist.flatMap((item, index) =>
    progress.done?.includes(index) || isDone(item, sighting, mergedAt) ? index : [],
  );
  const awaitsRestart = checklist.some(({ action }, index) => action === "restart" && !done.includes(index));
  return { ...seen, done, state: seen.state === "healthy" && awaitsRestart ? "inactive" : seen.state };
}

export interface ChecklistEntry {
  item: ChecklistItem;
  status: "done" | "due" | "later";
}

const UNSEEN: readonly ChecklistItem["action"][] = ["resize", "tidy"];

function entriesOf({ expected, progress }: FollowedApplication): ChecklistEntry[] {
  const { checklist = [], name } = expected;
  const isDeployed = progress.state === "healthy" || progress.state === "inactive";
  let isBlocked = false;
  const entries = checklist.flatMap((item, index): ChecklistEntry[] => {
    if (item.action === "prepare") return [];
    if (progress.done?.includes(index)) return [{ item, status: "done" }];
    const isTime =
      momentOf(item) === "After the sync" ? isDeployed : progress.state !== "waiting" && progress.state !== "unknown";
    const status = isTime && !isBlocked ? "due" : "later";
    isBlocked ||= !UNSEEN.includes(item.action);
    return [{ item, status }];
  });
  const isSurprise = progress.state === "held-up" && checklist.every(({ action }) => action !== "terminate");
  return isSurprise ? [{ item: terminateItem(name), status: "due" }, ...entries] : entries;
}

/** The whole merge's checklist, without the Applications whose change has been replaced. */
export function checklistAfterMerge(followed: FollowedApplication[]): ChecklistEntry[] {
  const standing = followed.filter(
    ({ progress: { state, replaced } }) => !replaced && state !== "reverted" && state !== "superseded",
  );
  const rank = { done: 0, due: 1, later: 2 };
  const entries = standing.flatMap(entriesOf).sort((a, b) => rank[a.status] - rank[b.status]);
  return inChecklistOrder(uniqueBy(entries, ({ item }) => item.command ?? item.text));
}
