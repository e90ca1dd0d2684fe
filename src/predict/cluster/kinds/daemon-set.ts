import type { Kind } from "./kind.ts";
import { podWaits, startsNewPods } from "./workload.ts";

export const daemonSet: Kind = {
  groupKind: "apps/DaemonSet",
  immutable: () => ["spec.selector"],
  startsPods: true,
  waits: podWaits,
  restartsOn: startsNewPods,
};
