import { podSpecPath } from "../../../model/kube/pods.ts";
import { formatPath, parsePath } from "../../../model/path.ts";
import { capitalized } from "../../../model/prose.ts";
import { fixForObjection, objectionKey, objectorOf, quoted } from "../../analysis/objections.ts";
import type { Observation, Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { named } from "../../analysis/words.ts";
import type { PodRefusal } from "../../cluster/admission/pod-trial.ts";
import { newPodRefusals } from "../../cluster/admission/pod-trial.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { waitsOf } from "../../cluster/health.ts";
import { describeWait, waitsFor } from "./wait.ts";

function describe(resource: Manifest, { objection, isSurge }: Omit<PodRefusal, "likely">): Observation {
  const podPath = podSpecPath(resource.object)?.slice(0, -1) ?? [];
  const what = isSurge ? "has no room for a new pod while the old ones still run" : "refuses its pods";
  return {
    resource,
    field: formatPath([...podPath, ...parsePath(objection.field ?? "spec")], resource.object),
    key: objectionKey(objection),
    title: `The pods of ${named(resource)} are not admitted`,
    message: `${capitalized(objectorOf(objection))} ${what}. ${quoted(objection)}`,
    fix: isSurge
      ? "First raise the quota by one pod's worth, or set `maxUnavailable` to 1 so that an old pod stops first."
      : fixForObjection(objection),
    cause: `${resource.ref.kind} ${objectionKey(objection)}`,
  };
}

/** The workloads that the sync does not wait for, with what stops their pods. */
function* unawaited({ after, id, changes }: RuleContext): Generator<[Manifest, Omit<PodRefusal, "likely">]> {
  for (const live of after.trackedBy(id)) {
    for (const { resource, cause } of waitsOf(after, live)) if (cause.type === "pod-refused") yield [resource, cause];
  }
  // A CronJob makes its pods later.
  for (const { after: changed } of changes) {
    const stored = changed?.is("batch/CronJob") ? after.get(changed.key)?.stored : undefined;
    if (stored) for (const refusal of newPodRefusals(after, stored, undefined)) yield [stored, refusal];
  }
}

export const podRefused: Rule = {
  id: "pod-refused",
  severity: "error",
  summary: "A workload is accepted, but its pods are not admitted",
  reason:
    "Pod Security, quotas, LimitRanges and pod policies judge each pod, not its template. A sync that waits for the workload stalls, and one that does not reports success.",
  fix: "Change the pod template as the message asks, or relax the namespace's rule in an earlier pull request.",
  *check(context) {
    for (const wait of waitsFor(context, "pod-refused"))
      yield describeWait(context, wait, describe(wait.resource, wait.cause));
    if (context.merge.operation?.outcome !== "succeeds") return;
    for (const [resource, refusal] of unawaited(context)) {
      const observation = describe(resource, refusal);
      yield {
        ...observation,
        severity: "warning",
        message: `${observation.message} The sync succeeds all the same, and the new version never runs in full.`,
      };
    }
  },
};
