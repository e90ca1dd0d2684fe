import type { JsonObject } from "../../../model/json.ts";
import { at, stringAt } from "../../../model/json.ts";
import { DEPLOYMENT } from "../api/kind-names.ts";
import type { Kind } from "./kind.ts";
import { progressDeadline, rolloutWaits, startsNewPods } from "./workload.ts";

function maxUnavailable(object: JsonObject, replicas: number): number {
  const strategy = at(object, "spec", "strategy");
  if (stringAt(strategy, "type") === "Recreate") return replicas;
  const countOf = (field: string, round: (count: number) => number): number => {
    const value = at(strategy, "rollingUpdate", field) ?? "25%";
    return typeof value === "number" ? value : round((Number.parseInt(String(value), 10) * replicas) / 100);
  };
  // With no surge either, the controller takes one pod down all the same.
  return countOf("maxUnavailable", Math.floor) || (countOf("maxSurge", Math.ceil) ? 0 : 1);
}

export const deployment: Kind = {
  groupKind: DEPLOYMENT,
  immutable: () => ["spec.selector"],
  startsPods: true,
  maxUnavailable,
  progressDeadline,
  waits: rolloutWaits,
  restartsOn: startsNewPods,
};
