import { at, equal, numberAt } from "../../model/json.ts";
import { JOB } from "../cluster/kinds.ts";
import type { Violation } from "../cluster/violation.ts";
import { type Method, write } from "../cluster/write.ts";
import type { Manifest } from "../manifest.ts";
import type { SyncContext } from "./context.ts";
import type { Certainty, ObstacleOf } from "./trace.ts";

type Stage = ObstacleOf<"violation">["stage"];

/** Grades what the API server would refuse by how sure we are, and by whether this change brings it in. */
export function grade(
  context: SyncContext,
  resource: Manifest,
  violations: Violation[],
  method: Method,
  stage: Stage,
): ObstacleOf<"violation">[] {
  if (!violations.length) return [];
  const { cluster, render } = context;
  const baseline = cluster.facts.baselineOf(resource.key);
  const old = baseline ? write({ ...baseline, type: cluster.typeOf(baseline.manifest) }).violations : [];
  const live = cluster.get(resource.key);
  // A finished Job with a TTL has probably been deleted by now.
  const mayHaveExpired =
    resource.is(JOB) &&
    !live?.managedFields &&
    numberAt(live?.stored.object, "spec", "ttlSecondsAfterFinished") !== undefined;

  const certaintyOf = ({ type, path, likely }: Violation): Certainty => {
    if (old.some((other) => other.type === type && equal([...other.path], [...path]))) return "old";
    return likely || (type === "immutable" && (mayHaveExpired || render.placeholders)) ? "likely" : "certain";
  };
  const mayBePlaceholder = ({ type, path }: Violation): boolean =>
    render.placeholders &&
    (type === "invalid" || type === "wrong-type") &&
    (resource.is("/Secret") || typeof at(resource.object, ...path) === "string");
  return violations
    .filter((violation) => !mayBePlaceholder(violation))
    .map((violation) => ({ type: "violation", resource, violation, method, stage, certainty: certaintyOf(violation) }));
}
