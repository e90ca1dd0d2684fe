import type { ClusterState } from "../state/cluster.ts";
import { namespacePresence } from "../state/presence.ts";
import type { AdmissionRequest, Refusal } from "./step.ts";

/** Nothing is created in a namespace that is missing or Terminating. */
export function* namespaceLifecycle({ manifest, live }: AdmissionRequest, cluster: ClusterState): Generator<Refusal> {
  if (live || !manifest.ref.namespace) return;
  const presence = namespacePresence(cluster, manifest.ref.namespace);
  if (presence !== "present") yield { type: "namespace", likely: presence === "unknown" };
}
