import { CLAIM } from "../api/kind-names.ts";
import { growthOf, STORAGE_REQUEST } from "../kinds/persistent-volume-claim.ts";
import type { ClusterState } from "../state/cluster.ts";
import { canGrow } from "../state/storage.ts";
import type { AdmissionRequest, Refusal } from "./step.ts";

/** A claim grows only if its StorageClass allows it. */
export function* claimResize({ manifest, live, result }: AdmissionRequest, cluster: ClusterState): Generator<Refusal> {
  if (
    !live ||
    !manifest.is(CLAIM) ||
    growthOf(live.stored.object, result.object) <= 0n ||
    canGrow(cluster, live.stored)
  )
    return;
  const detail = "cannot grow, as its StorageClass does not allow expansion";
  yield { type: "violation", violation: { type: "immutable", path: STORAGE_REQUEST, detail } };
}
