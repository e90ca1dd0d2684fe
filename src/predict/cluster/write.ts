import type { JsonObject } from "../../model/json.ts";
import { judge } from "./admission/api-server.ts";
import { admissionSteps } from "./admission/index.ts";
import type { AdmissionRequest, Refusal } from "./admission/step.ts";
import type { Manifest } from "./api/manifest.ts";
import type { Method } from "./api/merge.ts";
import { merge } from "./api/merge.ts";
import { normalize } from "./api/normalize.ts";
import type { Type } from "./api/type.ts";
import type { Kind } from "./kinds/kind.ts";
import { kindOf } from "./registry.ts";
import type { ClusterState, LiveObject } from "./state/cluster.ts";

export interface Write {
  manifest: Manifest;
  method: Method;
  /** The object that it updates, and the earlier manifest whose fields an apply takes over. */
  update?: { live: LiveObject; previous: JsonObject };
}

function resultOf({ manifest, method, update }: Write, kind: Kind, type: Type | undefined): JsonObject {
  if (!update) {
    const created = normalize(manifest.object, type);
    return kind.assignOnCreate?.(created) ?? created;
  }
  const old = update.live.stored.object;
  const sent = method === "replace" ? manifest.object : merge(update.previous, manifest.object, old, type, method);
  const updated = normalize(sent, type);
  return kind.assignOnUpdate?.(old, updated) ?? updated;
}

export function admissionRequest(cluster: ClusterState, write: Write): AdmissionRequest {
  const { manifest, method, update } = write;
  const kind = kindOf(manifest.ref);
  const type = cluster.typeOf(manifest);
  const compute = (): JsonObject => resultOf(write, kind, type);
  // An update can keep annotations that the manifest lacks, so only a new object can share the manifest's.
  const result = update ? manifest.with(compute()) : manifest.deriving(compute);
  return { manifest, method, kind, type, live: update?.live, result };
}

/** One request to the API server, as a dry run: what it would store, and why it would refuse. */
export function admit(cluster: ClusterState, write: Write): { result: Manifest; refusals: Refusal[] } {
  const request = admissionRequest(cluster, write);
  return { result: request.result, refusals: admissionSteps.flatMap((step) => [...step(request, cluster)]) };
}

/** What a cluster has against creating an object anew. */
export function refusalsOnCreation(cluster: ClusterState, write: Omit<Write, "update">): Refusal[] {
  return judge(admissionRequest(cluster, write), cluster);
}

/** What the cluster before the merge has against the target branch's own manifest of this object. */
export function oldRefusals({ base, facts }: ClusterState, key: string): Refusal[] {
  const baseline = facts.baselineOf(key);
  return baseline ? refusalsOnCreation(base, baseline) : [];
}
