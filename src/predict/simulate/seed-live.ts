import { isHook } from "../../model/argocd/hooks.ts";
import { type LiveApplication, type LiveResource, objectOfLive } from "../../model/argocd/live.ts";
import { applicationId } from "../../model/ids.ts";
import type { ApplicationInput } from "../../model/inputs/inputs.ts";
import { isObject, type Json, type JsonObject, stringAt } from "../../model/json.ts";
import { groupKind, type Ref, refKey } from "../../model/kube/ref.ts";
import { withValue } from "../../model/path.ts";
import { fieldsOf, holdsAll } from "../cluster/api/fields.ts";
import { CLAIM, CRD } from "../cluster/api/kind-names.ts";
import { contentOf, Manifest } from "../cluster/api/manifest.ts";
import { normalize } from "../cluster/api/normalize.ts";
import { kindOf } from "../cluster/registry.ts";
import type { ClusterState, LiveObject } from "../cluster/state/cluster.ts";
import { namespaceRef } from "../cluster/state/facts.ts";
import { managersOf } from "../cluster/state/managed-fields.ts";
import { ARGO_CD_MANAGER, observe, trackedOwnerOf } from "./observe.ts";

/** What is wrong with a resource: its own pods' state if they have one, else its health message. */
export function degradedReasonOf({ nodes }: LiveApplication, ref: Ref): string | undefined {
  const own = nodes.find((node) => refKey(node.ref) === refKey(ref))?.health;
  if (!own || own.status === "Healthy" || own.status === "Missing") return undefined;
  const owners = new Map(nodes.map((node) => [refKey(node.ref), node.owner && refKey(node.owner)]));
  const isUnder = (key: string | undefined, depth: number): boolean =>
    key === refKey(ref) || (!!key && depth > 0 && isUnder(owners.get(key), depth - 1));
  const reasons = nodes.flatMap((node) =>
    node.reason && /Err|BackOff|OOM/.test(node.reason) && isUnder(refKey(node.ref), 3) ? [node.reason] : [],
  );
  if (/progress deadline/.test(own.message)) reasons.push("ProgressDeadlineExceeded");
  return reasons.length ? [...new Set(reasons)].sort().join(", ") : own.status === "Degraded" ? "Degraded" : undefined;
}

/** The fields that Argo CD's own server-side apply holds. */
function ownFields(cluster: ClusterState, live: LiveObject): JsonObject {
  let owned: Json | undefined = live.stored.object;
  for (const { path } of [...fieldsOf(live.stored.object, cluster.typeOf(live.stored)).values()].reverse()) {
    if (managersOf(live, path).some((manager) => ARGO_CD_MANAGER.test(manager))) continue;
    const item = path.slice(0, path.findLastIndex((step) => typeof step === "number") + 1);
    const isOthersItem = item.length > 0 && !managersOf(live, item).some((manager) => ARGO_CD_MANAGER.test(manager));
    const isKey = ["name", "protocol"].includes(String(path.at(-1))) && path.length === item.length + 1;
    if (isOthersItem) owned = withValue(owned, item, {});
    else if (!isKey) owned = withValue(owned, path, undefined);
  }
  return isObject(owned) ? owned : {};
}

function liveObjectOf(
  cluster: ClusterState,
  input: ApplicationInput,
  state: LiveApplication,
  { ref, target }: LiveResource,
  raw: JsonObject,
): LiveObject {
  const baseline = cluster.facts.baselineOf(refKey(ref));
  const owner = trackedOwnerOf(raw);
  const application = applicationId({ instance: input.instance, name: owner ?? input.name });
  const declared = baseline?.manifest.tracking;
  const tracking =
    groupKind(ref) === CRD && !owner
      ? undefined
      : declared?.application === application
        ? declared
        : { application, mark: owner ?? "" };
  const shell = new Manifest(
    { ref, apiVersion: stringAt(raw, "apiVersion") ?? "", origin: baseline?.manifest.origin, tracking },
    contentOf(raw),
  );
  const type = cluster.typeOf(shell);
  const { stored, lastApplied, isServerApplied, managedFields } = observe(raw, target, baseline?.manifest, type, state);
  const degradedReason = degradedReasonOf(state, ref);
  const isUnbound = shell.is(CLAIM) && stringAt(raw, "status", "phase") === "Pending";
  const live: LiveObject = {
    stored: shell.with(stored),
    lastApplied: lastApplied && shell.with(lastApplied),
    managedFields,
    uid: Symbol(),
    status: degradedReason || isUnbound ? "pending" : "ready",
    degradedReason,
    pods: kindOf(ref).startsPods ? shell.with(stored) : undefined,
    terminating: stringAt(raw, "metadata", "deletionTimestamp") ? true : undefined,
  };
  if (isServerApplied) live.serverApplied = shell.with(ownFields(cluster, live));
  if (!baseline) return live;
  // An object that still matches its manifest counts as written by it, whatever unknown defaults the API server added.
  const spelt = (object: JsonObject): ReturnType<typeof fieldsOf> =>
    fieldsOf(normalize(object, type, { withoutDefaults: true }), type);
  const inGit = spelt(baseline.manifest.object);
  const isAsWritten = holdsAll(fieldsOf(stored, type), inGit) && holdsAll(inGit, spelt(lastApplied ?? {}));
  return isAsWritten ? { ...live, written: baseline, lastApplied: lastApplied && baseline.manifest } : live;
}

/** Replaces what the target branch would have deployed with what is there. */
export function seedLive(cluster: ClusterState, input: ApplicationInput, state: LiveApplication): void {
  const { facts } = cluster;
  const present = new Set(state.nodes.map(({ ref }) => refKey(ref)));
  for (const { stored } of cluster.trackedBy(applicationId(input))) {
    if (!isHook(stored.annotations) || !present.has(stored.key)) cluster.forget(stored.key);
  }
  for (const resource of state.resources) {
    const raw = objectOfLive(resource);
    if (raw) cluster.put(liveObjectOf(cluster, input, state, resource, raw));
    else cluster.forget(refKey(resource.ref));
  }
  const { namespace } = state.object.spec.destination;
  for (const ref of [...state.nodes.map((node) => node.ref), ...(state.unmanaged ?? [])]) {
    if (!cluster.get(ref)) facts.addExisting(ref);
    facts.addExisting(namespaceRef(ref.namespace));
  }
  facts.addObserved(namespace, state.unmanaged !== undefined);
}
