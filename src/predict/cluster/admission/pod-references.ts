import { missingClasses, missingReferences } from "../kinds/workload.ts";
import type { ClusterState } from "../state/cluster.ts";
import type { AdmissionRequest, Refusal } from "./step.ts";

/** A bare Pod is refused without its ServiceAccount or its classes. A controller would go on trying. */
export function* podReferences({ manifest, live }: AdmissionRequest, cluster: ClusterState): Generator<Refusal> {
  if (live || !manifest.is("/Pod")) return;
  const accounts = [...missingReferences(cluster, manifest)].filter(
    ({ cause }) => cause.type === "reference" && cause.reference.via === "serviceAccount",
  );
  for (const reason of [...accounts, ...missingClasses(cluster, manifest)].filter(({ likely }) => !likely)) {
    yield { type: "wait", wait: { ...reason, resource: manifest, deadline: 0 } };
  }
}
