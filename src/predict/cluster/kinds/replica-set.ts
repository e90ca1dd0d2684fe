import { checkWorkload } from "../validation/workload.ts";
import type { Kind } from "./kind.ts";
import { podWaits, startsNewPods } from "./workload.ts";

export const replicaSet: Kind = {
  groupKind: "apps/ReplicaSet",
  validate: checkWorkload,
  immutable: () => ["spec.selector"],
  startsPods: true,
  waits: podWaits,
  restartsOn: startsNewPods,
};

export const replicationController: Kind = { groupKind: "/ReplicationController", validate: checkWorkload };
