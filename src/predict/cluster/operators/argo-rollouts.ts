import type { Json } from "../../../model/json.ts";
import { at, listAt } from "../../../model/json.ts";
import { ROLLOUT } from "../api/kind-names.ts";
import type { Kind } from "../kinds/kind.ts";
import { pausedBy, progressDeadline, rolloutWaits, startsNewPods } from "../kinds/workload.ts";
import type { Operator } from "./operator.ts";

/** The field that holds an update until someone promotes it. */
function pauseOf(spec: Json | undefined): string | undefined {
  if (at(spec, "strategy", "blueGreen", "autoPromotionEnabled") === false)
    return "spec.strategy.blueGreen.autoPromotionEnabled";
  const step = listAt(spec, "strategy", "canary", "steps").findIndex(
    (one) => at(one, "pause") && at(one, "pause", "duration") === undefined,
  );
  return step < 0 ? undefined : `spec.strategy.canary.steps[${step}].pause`;
}

const rollout: Kind = {
  groupKind: ROLLOUT,
  startsPods: true,
  progressDeadline,
  waits(live, cluster) {
    const spec = at(live.stored.object, "spec");
    // A Rollout's first version skips its steps, so only a later one can stop at a pause.
    const pause = live.pods && at(spec, "paused") !== true ? pauseOf(spec) : undefined;
    return pause ? pausedBy(pause) : rolloutWaits(live, cluster);
  },
  restartsOn: startsNewPods,
};

export const argoRollouts: Operator = { name: "Argo Rollouts", kinds: [rollout] };
