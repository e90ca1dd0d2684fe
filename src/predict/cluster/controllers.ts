import { numberAt, stringAt } from "../../model/json.ts";
import type { Manifest } from "../manifest.ts";
import { bind } from "./assigned.ts";
import type { Cluster, LiveObject } from "./cluster.ts";
import { CLAIM, CRD, JOB, NAMESPACE } from "./kinds.ts";
import { runsPods, waitsOf } from "./readiness.ts";
import { holdersOf } from "./storage.ts";

const FLEETING_SECONDS = 10;

/** A finished Job with so short a TTL is gone before anyone can merge again. */
export function isFleeting(manifest: Manifest): boolean {
  if (!manifest.is(JOB) || !manifest.content.mentions("ttlSecondsAfterFinished")) return false;
  return (numberAt(manifest.object, "spec", "ttlSecondsAfterFinished") ?? Number.POSITIVE_INFINITY) <= FLEETING_SECONDS;
}

/** A claim stays while pods use it, and a Namespace until its contents have gone. Anything else goes at once. */
export function requestDeletion(cluster: Cluster, live: LiveObject): void {
  const { stored } = live;
  const lingers = stored.is(NAMESPACE) || (stored.is(CLAIM) && holdersOf(cluster, stored.ref).length > 0);
  if (lingers) {
    cluster.put({ ...live, terminating: true });
    return;
  }
  cluster.remove(stored.key);
  if (!stored.is(CRD)) return;
  const kind = `${stringAt(stored.object, "spec", "group")}/${stringAt(stored.object, "spec", "names", "kind")}`;
  for (const instance of cluster.ofKind(kind)) cluster.remove(instance.stored.key);
}

export function markReady(cluster: Cluster, live: LiveObject): void {
  const stored = live.stored.is(CLAIM) ? live.stored.with(bind(live.stored.object)) : live.stored;
  cluster.put({ ...live, stored, status: "ready", ailment: undefined, pods: runsPods(stored) ? stored : undefined });
}

function tend(cluster: Cluster, live: LiveObject): void {
  const { stored } = live;
  if (live.terminating && stored.is(NAMESPACE)) {
    for (const inside of cluster.inNamespace(stored.ref.name)) cluster.remove(inside.stored.key);
    cluster.remove(stored.key);
  } else if (live.terminating) {
    if (!holdersOf(cluster, stored.ref).length) cluster.remove(stored.key);
  } else if (live.status === "pending" && !waitsOf(cluster, live).length) markReady(cluster, live);
}

/** Lets Kubernetes' controllers do all that they can. */
export function settle(cluster: Cluster): void {
  for (let namespaces = cluster.takeUnsettled(); namespaces.length; namespaces = cluster.takeUnsettled()) {
    for (const { stored } of namespaces.flatMap((namespace) => cluster.unfinishedIn(namespace))) {
      const live = cluster.get(stored.key);
      if (live) tend(cluster, live);
    }
  }
}
