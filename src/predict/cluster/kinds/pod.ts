import { stringAt } from "../../../model/json.ts";
import type { WaitReason } from "../state/wait.ts";
import type { Kind } from "./kind.ts";
import { podWaits } from "./workload.ts";

const MUTABLE = [
  "containers.*.image",
  "initContainers.*.image",
  "activeDeadlineSeconds",
  "tolerations",
  "schedulingGates",
];

export const pod: Kind = {
  groupKind: "/Pod",
  immutable: () => [{ within: "spec", except: MUTABLE }],
  startsPods: true,
  waits(live, cluster) {
    const keepsRunning = stringAt(live.stored.object, "spec", "restartPolicy") === "Always";
    // A Pod that should keep running is Degraded as soon as a container cannot be configured.
    const isConfigError = ({ cause }: WaitReason): boolean =>
      cause.type === "reference" && cause.reference.via.startsWith("env");
    return podWaits(live, cluster).map((reason) =>
      keepsRunning && isConfigError(reason) ? { ...reason, deadline: 0 } : reason,
    );
  },
};
