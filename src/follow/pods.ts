import type { LiveNode } from "../model/argocd/live.ts";
import { topOwner } from "../model/argocd/stuck.ts";
import { plural } from "../model/prose.ts";
import type { Trouble } from "./sighting.ts";
import { unhealthyNode } from "./sighting.ts";
/** What the pods that came since the merge have been through. */
export interface NewPods {
  restarts: number;
  /** One that is down now. */
  crash?: Trouble;
  /** The one that has restarted most. */
  mostRestarted?: Trouble;
}

/** Argo CD gives times in whole seconds. */
export function isSince({ createdAt }: Pick<LiveNode, "createdAt">, time: number): boolean {
  return createdAt === undefined || createdAt >= Math.floor(time / 1000) * 1000;
}

export function newPodsIn(nodes: LiveNode[], mergedAt: number): NewPods {
  // A Job's pod is meant to end.
  const pods = nodes.filter(
    (node) => node.ref.kind === "Pod" && isSince(node, mergedAt) && !/Job$/.test(topOwner(node, nodes).kind),
  );
  const counts = pods.map(({ restarts = 0 }) => restarts);
  const worst = pods[counts.indexOf(Math.max(...counts))];
  const { kind = "", name = "" } = worst ? topOwner(worst, nodes) : {};
  return {
    restarts: counts.reduce((sum, count) => sum + count, 0),
    crash: unhealthyNode(nodes, (node) => pods.includes(node) && /CrashLoopBackOff|OOMKilled/.test(node.reason ?? "")),
    mostRestarted: worst && {
      resource: { kind, name },
      message: `A pod has restarted ${plural(worst.restarts ?? 0, "time")}`,
    },
  };
}
