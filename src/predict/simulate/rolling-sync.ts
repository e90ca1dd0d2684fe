import { isHook, valuesOf } from "../../model/argocd/hooks.ts";
import { COMPARE_OPTIONS } from "../../model/argocd/options.ts";
import { applicationId } from "../../model/ids.ts";
import { groupBy } from "../../util/group.ts";
import { waitsOf } from "../cluster/health.ts";
import type { LiveObject } from "../cluster/state/cluster.ts";
import type { Controller } from "./controller.ts";

const setOf = ({ deployed: { input, version } }: Controller): string => `${input.instance}/${version?.set?.name}`;
const stepOf = ({ deployed }: Controller): number => deployed.version?.set?.rollout?.step ?? Number.POSITIVE_INFINITY;

/** Synced and healthy, as far as is certain. What waits only for a likely reason is let through. */
function isDone({ running, syncInTurn, syncByHand, trace, cluster, deployed }: Controller): boolean {
  if (running || syncInTurn || syncByHand || trace.idle?.why === "refused" || trace.idle?.why === "window")
    return false;
  const operation = trace.operations.at(-1);
  if (!operation || !cluster) return true;

  const targets = new Set(deployed.rendered.map(({ key }) => key));
  const objects = cluster.trackedBy(applicationId(deployed.input)).filter(({ stored }) => !isHook(stored.annotations));
  const isLeftOver = ({ stored }: LiveObject): boolean =>
    !targets.has(stored.key) && !valuesOf(stored.annotations, COMPARE_OPTIONS).includes("IgnoreExtraneous");
  const isUnhealthy = (live: LiveObject): boolean =>
    live.status === "failed" || waitsOf(cluster, live).some(({ likely }) => !likely);
  return operation.outcome === "succeeds" && !objects.some((live) => isLeftOver(live) || isUnhealthy(live));
}

/**
 * Starts the Applications whose earlier steps are all done, as the ApplicationSet controller does, and notes for the
 * others what holds them. Returns whether any started.
 */
export function advanceRollingSyncs(controllers: Controller[]): boolean {
  const members = controllers.filter(({ deployed }) => deployed.version?.set?.rollout);
  let hasStarted = false;
  for (const set of groupBy(members, setOf)) {
    const waiting = set.filter(({ syncInTurn }) => syncInTurn);
    if (!waiting.length) continue;
    const [blocker] = set.filter((member) => !isDone(member)).sort((a, b) => stepOf(a) - stepOf(b));
    for (const controller of waiting) {
      const isHeld = blocker !== undefined && stepOf(blocker) < stepOf(controller);
      controller.trace.idle = isHeld ? { why: "held", by: blocker.deployed.input.name } : undefined;
      if (isHeld) continue;
      controller.syncInTurn?.();
      controller.syncInTurn = undefined;
      hasStarted = true;
    }
  }
  return hasStarted;
}
