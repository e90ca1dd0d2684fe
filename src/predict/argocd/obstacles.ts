import { at, equal } from "../../model/json.ts";
import { deletionViolations } from "../cluster/admission/api-server.ts";
import type { Refusal } from "../cluster/admission/step.ts";
import { violationsIn } from "../cluster/admission/step.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Method } from "../cluster/api/merge.ts";
import { kindOf } from "../cluster/registry.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";
import type { Violation } from "../cluster/validation/violation.ts";
import { oldRefusals } from "../cluster/write.ts";
import type { SyncContext } from "./context.ts";
import type { Certainty, Obstacle, ObstacleOf } from "./trace.ts";
import { waitObstacle } from "./trace.ts";

type Stage = ObstacleOf<"violation">["stage"];

/** With placeholders for encrypted values, no error may rest on a value. */
function restsOnPlaceholder({ render }: SyncContext, resource: Manifest, { type, path }: Violation): boolean {
  if (!render.placeholders || (type !== "invalid" && type !== "wrong-type")) return false;
  return resource.is("/Secret") || typeof at(resource.object, ...path) === "string";
}

/** Without the live state, an object with a TTL has probably been deleted by now. */
function mayHaveExpired({ cluster }: SyncContext, { key, ref }: Manifest): boolean {
  const live = cluster.get(key);
  return live !== undefined && !live.managedFields && kindOf(ref).ttlSeconds?.(live.stored) !== undefined;
}

/** Says of each violation how sure we are of it, and whether this change brings it in. */
export function violationObstacles(
  context: SyncContext,
  resource: Manifest,
  violations: Violation[],
  method: Method,
  stage: Stage,
): ObstacleOf<"violation">[] {
  if (!violations.length) return [];
  const old = violationsIn(oldRefusals(context.cluster, resource.key));
  const live = context.cluster.get(resource.key);
  const isEdit = live !== undefined && !resource.isSameTextAs(live.written?.manifest);
  function certaintyOf({ type, path, likely, objection }: Violation): Certainty {
    const isOld = old.some(
      (other) =>
        other.type === type && equal([...other.path], [...path]) && other.objection?.policy === objection?.policy,
    );
    // A policy's refusal of an edit is new even if the old object broke it too. Kyverno has already excused what it
    // would.
    const isPolicy = objection?.by === "admission-policy" || objection?.by === "kyverno";
    if (isOld && !(isPolicy && isEdit)) return type === "policy" && objection?.by !== "kyverno" ? "likely" : "old";
    const mayNotApply = type === "immutable" && (mayHaveExpired(context, resource) || context.render.placeholders);
    return likely || mayNotApply ? "likely" : "certain";
  }
  return violations
    .filter((violation) => !restsOnPlaceholder(context, resource, violation))
    .map((violation) => ({ type: "violation", resource, violation, method, stage, certainty: certaintyOf(violation) }));
}

export function refusalObstacles(
  context: SyncContext,
  resource: Manifest,
  refusals: Refusal[],
  method: Method,
): Obstacle[] {
  const others = refusals.flatMap((refusal): Obstacle[] => {
    if (refusal.type === "namespace")
      return [{ type: "namespace", resource, certainty: refusal.likely ? "likely" : "certain" }];
    return refusal.type === "wait" ? [waitObstacle(refusal.wait)] : [];
  });
  return [...others, ...violationObstacles(context, resource, violationsIn(refusals), method, "apply")];
}

export function deletionObstacles(cluster: ClusterState, resource: Manifest): Obstacle[] {
  return deletionViolations(cluster, resource).map((violation) => {
    const certainty = violation.likely ? "likely" : "certain";
    return { type: "violation", resource, violation, method: "client", stage: "delete", certainty };
  });
}
