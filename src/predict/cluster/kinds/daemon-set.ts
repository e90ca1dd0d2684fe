import { checkWorkload } from "../validation/workload.ts";
import type { Kind } from "./kind.ts";
import { podWaits, startsNewPods } from "./workload.ts";

export const daemonSet: Kind = {
  groupKind: "apps/DaemonSet",
  validate: checkWorkload,
  immutable: () => ["spec.selector"],
  startsPods: true,
  waits: podWaits,
  restartsOn: startsNewPods,
};
