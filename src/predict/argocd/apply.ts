import { hasSyncOption } from "../../model/argocd/options.ts";
import { at, equal, stringAt } from "../../model/json.ts";
import { ASSIGNED } from "../../model/kube/admission.ts";
import { matchPaths } from "../../model/path.ts";
import { isGoverned } from "../cluster/admission/questions.ts";
import { violationsIn, warningsIn } from "../cluster/admission/step.ts";
import { CRD, NAMESPACE } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Method } from "../cluster/api/merge.ts";
import { requestDeletion } from "../cluster/controllers.ts";
import { waitsOf } from "../cluster/health.ts";
import { kindOf } from "../cluster/registry.ts";
import type { LiveObject } from "../cluster/state/cluster.ts";
import { invalid, type Violation } from "../cluster/validation/violation.ts";
import { admit } from "../cluster/write.ts";
import type { SyncContext } from "./context.ts";
import { rulesFor, withIgnoredFieldsFromLive, without } from "./ignore.ts";
import { hasOptionOnEither, methodOf, reconcilesRbac, recordOf } from "./method.ts";
import { refusalObstacles, violationObstacles } from "./obstacles.ts";
import { unservedObstacle } from "./preflight.ts";
import { isCertain, type Obstacle, waitObstacle } from "./trace.ts";
import { trackingLabelViolations } from "./tracking-label.ts";

function create(context: SyncContext, manifest: Manifest, method: Method): Obstacle[] {
  const { cluster } = context;
  const { result, refusals } = admit(cluster, { manifest, method });
  const obstacles = refusalObstacles(context, manifest, refusals, method);
  if (obstacles.some(isCertain)) return obstacles;
  const status = kindOf(manifest.ref).waits ? "pending" : "ready";
  cluster.put({
    stored: result,
    ...recordOf(manifest, method, context.settings.behaviour),
    uid: Symbol(),
    status,
    warnings: warningsIn(refusals),
  });
  return obstacles;
}

/** kubectl waits for the old object to go, which a claim in use never does. */
function recreate(context: SyncContext, manifest: Manifest, method: Method, live: LiveObject): Obstacle[] {
  requestDeletion(context.cluster, live);
  const lingering = context.cluster.get(manifest.key);
  return lingering ? waitsOf(context.cluster, lingering).map(waitObstacle) : create(context, manifest, method);
}

/**
 * Leaves out the values that the cluster chose. They have another field manager, so a later apply does not remove them.
 */
function withoutAssigned(manifest: Manifest): Manifest {
  const assigned = matchPaths(manifest.object, "spec.*").filter((path) => at(manifest.object, ...path) === ASSIGNED);
  return assigned.length ? manifest.with(without(manifest.object, assigned)) : manifest;
}

function update(
  context: SyncContext,
  manifest: Manifest,
  method: Method,
  live: LiveObject,
  force: boolean,
): Obstacle[] {
  const { cluster } = context;
  const previous = (method === "server" ? (live.serverApplied ?? live.lastApplied) : live.lastApplied)?.object ?? {};
  const { result: stored, refusals } = admit(cluster, { manifest, method, update: { live, previous } });
  const obstacles = violationObstacles(context, manifest, violationsIn(refusals), method, "apply");
  const refused = obstacles.filter(({ certainty }) => certainty !== "old").map(({ violation }) => violation);
  const isRebound =
    reconcilesRbac(method, context.settings.behaviour) &&
    refused.some(({ type, path }) => type === "immutable" && path[0] === "roleRef");
  // `--force` recreates the object only after an invalid patch, and not after a quota's refusal.
  const isForced = force && method !== "replace" && refused.some(({ objection }) => objection?.by !== "quota");
  if (isRebound || isForced) {
    const outcome = recreate(context, manifest, method, live);
    // If the new object is refused too, kubectl puts the old one back.
    if (!isRebound && !cluster.get(manifest.key)) cluster.put(live);
    return outcome;
  }
  if (obstacles.some(isCertain)) return obstacles;
  const isSameSpec = equal(at(stored.object, "spec"), at(live.stored.object, "spec"));
  cluster.put({
    ...live,
    ...recordOf(method === "server" ? withoutAssigned(manifest) : manifest, method, context.settings.behaviour, live),
    stored,
    status: kindOf(stored.ref).restartsOn?.(live, stored.object) ? "pending" : live.status,
    warnings: warningsIn(refusals),
    degradedReason: isSameSpec ? live.degradedReason : undefined,
  });
  return obstacles;
}

function* refusedByKubectl(target: Manifest, method: Method, force: boolean, isHook: boolean): Generator<Violation> {
  if (force && method === "server")
    yield {
      type: "force-conflict",
      path: ["metadata", "annotations"],
      detail: "sets `Force=true` under server-side apply",
    };
  const isUnnamed = target.content.mentions("generateName") && !stringAt(target.object, "metadata", "name");
  if (isUnnamed && !isHook && method !== "replace")
    yield invalid(["metadata", "generateName"], "works only on a hook, or with `Replace=true`");
}

/** As `applyObject` in gitops-engine's `pkg/sync/sync_context.go`. Nothing is written when an obstacle is certain. */
export function applyObject(context: SyncContext, target: Manifest, isHook: boolean): Obstacle[] {
  const { application, cluster } = context;
  const live = cluster.get(target.key);
  const method = methodOf(context, target, live?.stored);
  const { behaviour } = context.settings;
  const ignoresForce = method === "server" && !behaviour.refusesForcedServerSide;
  const force = !ignoresForce && hasOptionOnEither("Force=true", target, live?.stored, behaviour);
  const violations = [...refusedByKubectl(target, method, force, isHook), ...trackingLabelViolations(context, target)];
  const refused = [
    ...unservedObstacle(context, target),
    ...violationObstacles(context, target, violations, method, "apply"),
  ];
  if (refused.some(isCertain)) return refused;
  if (!live) return [...refused, ...create(context, target, method)];

  const respects =
    hasSyncOption(application, "RespectIgnoreDifferences=true") && !isHook && rulesFor(context, target.ref).length > 0;
  const manifest = respects
    ? target.with(withIgnoredFieldsFromLive(context, target.object, live, cluster.facts.api.isBuiltIn(target.ref)))
    : target;
  if (method === "replace" && force && !target.is(CRD) && !target.is(NAMESPACE))
    return [...refused, ...recreate(context, manifest, method, live)];
  const isUnchanged =
    manifest.isSameTextAs(live.written?.manifest) &&
    live.written?.method === method &&
    manifest.tracking?.mark === live.stored.tracking?.mark;
  // Client-side apply sends nothing for an unchanged manifest. Server-side apply sends it, and a policy can refuse it.
  if (isUnchanged && (method === "client" || (method === "server" && !isGoverned(cluster, manifest, "UPDATE"))))
    return refused;
  return [...refused, ...update(context, manifest, method, live, force)];
}
