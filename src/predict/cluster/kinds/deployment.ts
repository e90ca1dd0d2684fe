import type { JsonObject } from "../../../model/json.ts";
import { at, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import { DEPLOYMENT } from "../api/kind-names.ts";
import type { Violation } from "../validation/violation.ts";
import { invalid } from "../validation/violation.ts";
import { checkWorkload } from "../validation/workload.ts";
import type { Kind } from "./kind.ts";
import { progressDeadline, rolloutWaits, startsNewPods } from "./workload.ts";

function* checkStrategy(spec: JsonObject): Generator<Violation> {
  const rolling = at(spec, "strategy", "rollingUpdate");
  if (rolling && stringAt(spec, "strategy", "type") === "Recreate") {
    yield invalid(["spec", "strategy", "rollingUpdate"], "may not be set when the strategy is `Recreate`");
  }
  if (rolling && ["maxSurge", "maxUnavailable"].every((key) => /^0%?$/.test(String(at(rolling, key))))) {
    yield invalid(["spec", "strategy", "rollingUpdate", "maxUnavailable"], "may not be 0 when `maxSurge` is 0");
  }
  const deadline = numberAt(spec, "progressDeadlineSeconds");
  if (deadline !== undefined && deadline <= (numberAt(spec, "minReadySeconds") ?? 0)) {
    yield invalid(["spec", "progressDeadlineSeconds"], "must be greater than `minReadySeconds`");
  }
}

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
  validate: (object) => [...checkWorkload(object), ...checkStrategy(objectAt(object, "spec"))],
  immutable: () => ["spec.selector"],
  startsPods: true,
  maxUnavailable,
  progressDeadline,
  waits: rolloutWaits,
  restartsOn: startsNewPods,
};
