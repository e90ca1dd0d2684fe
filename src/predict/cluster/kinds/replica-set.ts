import type { Kind } from "./kind.ts";
import { podWaits, startsNewPods } from "./workload.ts";

export const replicaSet: Kind = {
  groupKind: "apps/ReplicaSet",
  immutable: () => ["spec.selector"],
  startsPods: true,
  waits: podWaits,
  restartsOn: startsNewPods,
};
