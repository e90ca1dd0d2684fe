import { at, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import { ASSIGNED } from "../../../model/kube/admission.ts";
import { withField, withFieldIfUnset } from "../../../model/path.ts";
import { JOB } from "../api/kind-names.ts";
import type { Kind } from "./kind.ts";
import { leftToController, pausedBy, podWaits } from "./workload.ts";

const FIXED = [
  "selector",
  "template",
  "completionMode",
  "podFailurePolicy",
  "backoffLimitPerIndex",
  "managedBy",
  "successPolicy",
].map((field) => `spec.${field}`);
const SCHEDULING = ["affinity.nodeAffinity", "nodeSelector", "tolerations", "schedulingGates"].map(
  (field) => `spec.${field}`,
);
const UID_LABEL = "batch.kubernetes.io/controller-uid";

export const job: Kind = {
  groupKind: JOB,
  immutable(live) {
    const completions = stringAt(live, "spec", "completionMode") === "Indexed" ? [] : ["spec.completions"];
    if (at(live, "spec", "suspend") !== true) return [...FIXED, ...completions];
    const template = { within: "spec.template", except: ["metadata", ...SCHEDULING] };
    return [...FIXED.filter((field) => field !== "spec.template"), ...completions, template];
  },
  assignOnCreate(object) {
    if (at(object, "spec", "manualSelector") === true) return object;
    const selected = withFieldIfUnset(object, ["spec", "selector"], { matchLabels: { [UID_LABEL]: ASSIGNED } });
    return withField(selected, ["spec", "template", "metadata", "labels", UID_LABEL], ASSIGNED);
  },
  startsPods: true,
  runsToCompletion: true,
  progressDeadline: (object) => numberAt(object, "spec", "activeDeadlineSeconds") || undefined,
  waits(live, cluster) {
    const { suspend, managedBy } = objectAt(live.stored.object, "spec");
    if (suspend === true) return pausedBy("spec.suspend");
    const isBuiltIn = managedBy === "kubernetes.io/job-controller";
    return [
      ...(isBuiltIn ? [] : leftToController(cluster, live.stored, ["spec", "managedBy"])),
      ...podWaits(live, cluster),
    ];
  },
  ttlSeconds: (manifest) =>
    manifest.content.mentions("ttlSecondsAfterFinished")
      ? numberAt(manifest.object, "spec", "ttlSecondsAfterFinished")
      : undefined,
};
