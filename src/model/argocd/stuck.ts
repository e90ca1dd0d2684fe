import type { Ref } from "../kube/ref.ts";
import { refKey } from "../kube/ref.ts";
import type { LiveNode, PodTrouble } from "./live.ts";

// When a sync is stuck, for the review, the report after the merge and `status` alike.

/** Reasons for which a pod does not start until someone acts. A crash is not one: its program may only be waiting. */
const CANNOT_START = /^(Init:)?(ErrImagePull|ImagePullBackOff|InvalidImageName|CreateContainerConfigError)$/;
/**
 * The reasons that do not pass by themselves. The others can, as when an operator is about to write the pod's Secret.
 */
const STAYS = /ImagePullBackOff|InvalidImageName/;

/** How long a fault must last before it counts. An autoscaler, for one, is often Degraded in its first minute. */
export function graceOf(stuckMs: number): number {
  return stuckMs / 15;
}

export function cannotStart({ reason = "" }: LiveNode): boolean {
  return CANNOT_START.test(reason);
}

export function isRunning({ phase }: { phase: string }): boolean {
  return phase === "Running" || phase === "Terminating";
}

export function topOwner(node: LiveNode, nodes: readonly LiveNode[]): Ref {
  const owner = nodes.find(({ ref }) => node.owner && refKey(ref) === refKey(node.owner));
  return owner ? topOwner(owner, nodes.toSpliced(nodes.indexOf(node), 1)) : node.ref;
}

/** Undefined for a running operation that may still get through. `message` is the operation's, which names what it waits for. */
export function whyStuck(
  message: string,
  nodes: readonly LiveNode[],
  waitedMs: number,
  stuckMs: number,
): { pod?: PodTrouble } | undefined {
  const isAwaited = ({ kind, name }: Ref): boolean =>
    `${message} `.includes(`${kind}/${name} `) || / and \d+ more/.test(message);
  const pod = nodes
    .filter(cannotStart)
    .map((node) => ({ owner: topOwner(node, nodes), reason: node.reason ?? "" }))
    .find(({ owner, reason }) => isAwaited(owner) && (STAYS.test(reason) || waitedMs >= graceOf(stuckMs)));
  return pod || waitedMs >= stuckMs ? { pod } : undefined;
}
