import { hasSyncOption } from "../../model/argocd/options.ts";
import { at, equal, stringAt } from "../../model/json.ts";
import type { LiveObject } from "../cluster/cluster.ts";
import { requestDeletion } from "../cluster/controllers.ts";
import { CLAIM, CRD, JOB, NAMESPACE } from "../cluster/kinds.ts";
import { namespacePresence } from "../cluster/presence.ts";
import { admissionWaits, startsPending, waitsOf } from "../cluster/readiness.ts";
import { canGrow } from "../cluster/storage.ts";
import { invalid, type Violation } from "../cluster/violation.ts";
import { type Method, resultOf, write } from "../cluster/write.ts";
import type { Manifest } from "../manifest.ts";
import { grade } from "./certainty.ts";
import type { SyncContext } from "./context.ts";
import { respecting, rulesFor } from "./ignore.ts";
import { hasOptionOnEither, methodOf, recordOf } from "./method.ts";
import { unservedObstacle } from "./preflight.ts";
import { isCertain, type Obstacle, waitObstacle } from "./trace.ts";

function create(context: SyncContext, manifest: Manifest, method: Method): Obstacle[] {
  const { cluster } = context;
  const namespace = manifest.ref.namespace ? namespacePresence(cluster, manifest.ref.namespace) : "present";
  const obstacles: Obstacle[] =
    namespace === "present"
      ? []
      : [{ type: "namespace", resource: manifest, certainty: namespace === "absent" ? "certain" : "likely" }];
  obstacles.push(
    ...admissionWaits(cluster, manifest)
      .filter(({ likely }) => !likely)
      .map(waitObstacle),
  );
  const request = { manifest, method, type: cluster.typeOf(manifest) };
  const baseline = cluster.facts.baselineOf(manifest.key);
  if (!manifest.isSameTextAs(baseline?.manifest) || baseline?.method !== method) {
    obstacles.push(...grade(context, manifest, write(request).violations, method, "apply"));
  }
  if (!obstacles.some(isCertain)) {
    const status = startsPending(manifest) ? "pending" : "ready";
    cluster.put({
      stored: manifest.deriving(() => resultOf(request)),
      ...recordOf(manifest, method),
      uid: Symbol(),
      status,
    });
  }
  return obstacles;
}

/** kubectl waits for the old object to go, which a claim in use never does. */
function recreate(context: SyncContext, manifest: Manifest, method: Method, live: LiveObject): Obstacle[] {
  requestDeletion(context.cluster, live);
  const lingering = context.cluster.get(manifest.key);
  return lingering ? waitsOf(context.cluster, lingering).map(waitObstacle) : create(context, manifest, method);
}

/** New pods are due when the template changes, or when there are to be more. */
function statusAfter(live: LiveObject, stored: Manifest): LiveObject["status"] {
  if (!startsPending(stored) || stored.is(JOB) || stored.is(CLAIM)) return live.status;
  if (stringAt(stored.object, "spec", "updateStrategy", "type") === "OnDelete" && live.pods) return live.status;
  const [spec, old] = [at(stored.object, "spec"), at(live.stored.object, "spec")];
  const grows = Number(at(spec, "replicas")) > Number(at(old, "replicas"));
  return grows || ["template", "paused", "scaleTargetRef"].some((field) => !equal(at(spec, field), at(old, field)))
    ? "pending"
    : live.status;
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
  const { object, violations } = write({
    manifest,
    method,
    type: cluster.typeOf(manifest),
    live: { object: live.stored.object, previous },
    canGrow: !manifest.is(CLAIM) || canGrow(cluster, live.stored),
  });
  const obstacles = grade(context, manifest, violations, method, "apply");
  const refused = obstacles.filter(({ certainty }) => certainty !== "old").map(({ violation }) => violation);
  // `kubectl auth reconcile` runs before an apply, and recreates a binding for a new role.
  const isRebound =
    method !== "replace" && refused.some(({ type, path }) => type === "immutable" && path[0] === "roleRef");
  if (isRebound || (force && refused.length)) {
    const outcome = recreate(context, manifest, method, live);
    // A forced patch puts the old object back when the new one is refused too.
    if (!cluster.get(manifest.key)) cluster.put(live);
    return outcome;
  }
  if (obstacles.some(isCertain)) return obstacles;
  const stored = manifest.with(object);
  const ailment = equal(at(object, "spec"), at(live.stored.object, "spec")) ? live.ailment : undefined;
  cluster.put({ ...live, stored, ...recordOf(manifest, method, live), status: statusAfter(live, stored), ailment });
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

/** Argo CD's `applyObject`. Nothing is written when an obstacle is certain. */
export function applyObject(context: SyncContext, target: Manifest, isHook: boolean): Obstacle[] {
  const { application, cluster } = context;
  const live = cluster.get(target.key);
  const method = methodOf(application, target, live?.stored);
  const force = hasOptionOnEither("Force=true", target, live?.stored);
  const refused = [
    ...unservedObstacle(context, target),
    ...grade(context, target, [...refusedByKubectl(target, method, force, isHook)], method, "apply"),
  ];
  if (refused.some(isCertain)) return refused;
  if (!live) return [...refused, ...create(context, target, method)];

  const respects =
    hasSyncOption(application, "RespectIgnoreDifferences=true") && !isHook && rulesFor(context, target.ref).length > 0;
  const manifest = respects
    ? target.with(respecting(context, target.object, live, cluster.facts.api.isBuiltIn(target.ref)))
    : target;
  if (method === "replace" && force && !target.is(CRD) && !target.is(NAMESPACE))
    return [...refused, ...recreate(context, manifest, method, live)];
  const isUnchanged =
    manifest.isSameTextAs(live.written?.manifest) &&
    live.written?.method === method &&
    manifest.tracking?.mark === live.stored.tracking?.mark;
  if (isUnchanged && method !== "replace") return refused;
  return [...refused, ...update(context, manifest, method, live, force)];
}
