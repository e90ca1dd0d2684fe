import type { Json } from "../../../model/json.ts";
import { at, equal, listAt, numberAt, stringAt } from "../../../model/json.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import { refKey } from "../../../model/kube/ref.ts";
import { matchPaths } from "../../../model/path.ts";
import { ROLLOUT } from "../api/kind-names.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "../kinds/kind.ts";
import { dependencyWaits } from "../kinds/link.ts";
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

const TEMPLATE_LISTS = [
  "canary.analysis",
  "canary.steps.*.analysis",
  "blueGreen.prePromotionAnalysis",
  "blueGreen.postPromotionAnalysis",
];

function analysisTemplatesOf({ object, ref }: Manifest): Ref[] {
  const paths = TEMPLATE_LISTS.flatMap((list) => matchPaths(object, `spec.strategy.${list}.templates.*`));
  return paths.map((path) => {
    const name = stringAt(object, ...path, "templateName") ?? "";
    const isClusterWide = at(object, ...path, "clusterScope") === true;
    return isClusterWide
      ? { ...ref, kind: "ClusterAnalysisTemplate", namespace: "", name }
      : { ...ref, kind: "AnalysisTemplate", name };
  });
}

/** Where an update stops until someone promotes it, such as "at step 2, with 20% of the traffic". */
export function promotionPoints({ object }: Manifest): string[] {
  const strategy = at(object, "spec", "strategy");
  if (at(strategy, "blueGreen", "autoPromotionEnabled") === false) return ["before it switches the active Service"];
  const steps = listAt(strategy, "canary", "steps");
  return steps.flatMap((step, index) => {
    if (!at(step, "pause") || at(step, "pause", "duration") !== undefined) return [];
    const weight =
      numberAt(
        steps.slice(0, index).findLast((one) => at(one, "setWeight") !== undefined),
        "setWeight",
      ) ?? 0;
    return `at step ${index + 1} (${weight}% of the traffic)`;
  });
}

const rollout: Kind = {
  groupKind: ROLLOUT,
  startsPods: true,
  progressDeadline,
  waits(live, cluster) {
    // A missing template makes the spec invalid, which Argo CD calls Degraded.
    const templates = [...dependencyWaits(cluster, analysisTemplatesOf(live.stored), "Degraded")];
    if (templates.length) return templates;
    const spec = at(live.stored.object, "spec");
    // A Rollout's first version skips its steps, so only a later one can stop at a pause.
    const pause = live.pods && at(spec, "paused") !== true ? pauseOf(spec) : undefined;
    return pause ? pausedBy(pause) : rolloutWaits(live, cluster);
  },
  restartsOn: (live, next) =>
    startsNewPods(live, next) ||
    !equal(analysisTemplatesOf(live.stored).map(refKey), analysisTemplatesOf(live.stored.with(next)).map(refKey)),
};

export const argoRollouts: Operator = { name: "Argo Rollouts", kinds: [rollout] };
