import type { Manifest } from "./api/manifest.ts";
import { waitsOf } from "./health.ts";
import { kindOf, runsPods } from "./registry.ts";
import type { ClusterState, LiveObject } from "./state/cluster.ts";

const SHORT_TTL_SECONDS = 10;

/** A finished Job with so short a TTL is gone before anyone can merge again. */
export function hasShortTtl(manifest: Manifest): boolean {
  return (kindOf(manifest.ref).ttlSeconds?.(manifest) ?? Number.POSITIVE_INFINITY) <= SHORT_TTL_SECONDS;
}

function isHeld(cluster: ClusterState, { stored }: LiveObject): boolean {
  return Boolean(kindOf(stored.ref).holders?.(stored, cluster).length);
}

function removeWithContents(cluster: ClusterState, { stored }: LiveObject): void {
  for (const inside of kindOf(stored.ref).contents?.(stored, cluster) ?? []) cluster.remove(inside.stored.key);
  cluster.remove(stored.key);
}

export function requestDeletion(cluster: ClusterState, live: LiveObject): void {
  if (kindOf(live.stored.ref).terminatesSlowly || isHeld(cluster, live)) cluster.put({ ...live, terminating: true });
  else removeWithContents(cluster, live);
}

export function markReady(cluster: ClusterState, live: LiveObject): void {
  const assigned = kindOf(live.stored.ref).assignWhenHealthy?.(live.stored.object);
  const stored = assigned ? live.stored.with(assigned) : live.stored;
  cluster.put({
    ...live,
    stored,
    status: "ready",
    degradedReason: undefined,
    pods: runsPods(stored) ? stored : undefined,
  });
}

function reconcileObject(cluster: ClusterState, live: LiveObject): void {
  if (live.terminating) {
    if (!isHeld(cluster, live)) removeWithContents(cluster, live);
  } else if (live.status === "pending" && !waitsOf(cluster, live).length) markReady(cluster, live);
}

/** Lets Kubernetes' controllers do all that they can. */
export function settle(cluster: ClusterState): void {
  for (let namespaces = cluster.takeUnsettled(); namespaces.length; namespaces = cluster.takeUnsettled()) {
    for (const { stored } of namespaces.flatMap((namespace) => cluster.unfinishedIn(namespace))) {
      const live = cluster.get(stored.key);
      if (live) reconcileObject(cluster, live);
    }
  }
}
