import type { JsonObject, Path } from "../../../model/json.ts";
import { at, equal, listAt, objectAt, stringAt } from "../../../model/json.ts";
import type { Objection } from "../../../model/kube/admission.ts";
import { podSpecOf, podSpecPath } from "../../../model/kube/pods.ts";
import { withField } from "../../../model/path.ts";
import { contentOf, Manifest } from "../api/manifest.ts";
import type { ClusterState } from "../state/cluster.ts";
import type { Trial } from "./questions.ts";
import { hasQuota, isAsOnTargetBranch, isGoverned, takeOnTrust, tryWrite } from "./questions.ts";
import { claimTemplateUsage, replicasOf } from "./quota-usage.ts";

export interface PodRefusal {
  objection: Objection;
  likely: boolean;
  /** The quota has room for the new pods, but not while the old ones still run. */
  isSurge: boolean;
}

function manifestFor(workload: Manifest, kind: string, object: JsonObject): Manifest {
  // Short enough for any workload's name, and unlike any name in Git.
  const name = `${workload.ref.name.slice(0, 50).replace(/[^a-z0-9]+$/, "")}-trial`;
  const metadata = { ...objectAt(object, "metadata"), name };
  return new Manifest(
    { ref: { ...workload.ref, group: "", kind, name }, apiVersion: "v1" },
    contentOf({ ...object, apiVersion: "v1", kind, metadata }),
  );
}

/** The pod that a workload's controller would make of its template. */
function podOf(workload: Manifest, path: Path): Manifest {
  const template = objectAt(workload.object, ...path.slice(0, -1));
  const claims = listAt(workload.object, "spec", "volumeClaimTemplates").map(
    (claim) => stringAt(claim, "metadata", "name") ?? "",
  );
  const own = listAt(template, "spec", "volumes").filter((volume) => !claims.includes(stringAt(volume, "name") ?? ""));
  const volumes = [...claims.map((name) => ({ name, persistentVolumeClaim: { claimName: name } })), ...own];
  return manifestFor(workload, "Pod", withField(template, ["spec", "volumes"], volumes.length ? volumes : undefined));
}

/** A rollout needs the most quota at its first new pod or at its last, so we try those two. */
function podTrials(cluster: ClusterState, workload: Manifest, pod: Manifest, running: Manifest | undefined): Trial[] {
  const kind = cluster.facts.kinds.kindOf(workload.ref);
  const replicas = kind.runsToCompletion ? 1 : replicasOf(workload);
  const oldSpec = running && !kind.runsToCompletion ? podSpecOf(running.object) : undefined;
  const mustStayUp = replicas - (kind.maxUnavailable?.(workload.object, replicas) ?? 1);
  const trialAfter = (started: number, withOld: boolean): Trial => {
    const kept =
      running && oldSpec && withOld
        ? [{ spec: oldSpec, count: Math.max(0, Math.min(replicasOf(running), mustStayUp - started)) }]
        : [];
    const pods = [{ spec: objectAt(pod.object, "spec"), count: started }, ...kept];
    return { manifest: pod, verb: "create", usage: { without: workload.key, pods } };
  };
  const last = Math.max(0, replicas - 1);
  const isReplacing =
    oldSpec && !equal(at(running?.object, "spec", "template"), at(workload.object, "spec", "template"));
  return [
    trialAfter(last, false),
    ...(isReplacing && hasQuota(cluster, workload) ? [trialAfter(0, true), trialAfter(last, true)] : []),
  ];
}

/** The last claim that a StatefulSet makes for a new pod. */
function claimTrials(workload: Manifest, running: Manifest | undefined): Trial[] {
  const replicas = replicasOf(workload);
  if (replicas <= (running ? replicasOf(running) : 0)) return [];
  const usage = { without: workload.key, more: claimTemplateUsage(workload, replicas - 1) };
  return listAt(workload.object, "spec", "volumeClaimTemplates").map((claim) => ({
    manifest: manifestFor(workload, "PersistentVolumeClaim", objectAt(claim)),
    verb: "create",
    usage,
  }));
}

/** What admission has against a workload's pods. `running` is the version whose pods exist. */
export function tryPods(cluster: ClusterState, workload: Manifest, running: Manifest | undefined): PodRefusal[] {
  const path = workload.is("/Pod") ? undefined : podSpecPath(workload.object);
  if (!path) return [];
  const refusalsOf = (trial: Trial, isSurge: boolean): PodRefusal[] => {
    const result = tryWrite(cluster, { ...trial, madeBy: workload });
    return result?.refusals.map((objection) => ({ objection, likely: result.isDoubtful(objection), isSurge })) ?? [];
  };
  const pods = podTrials(cluster, workload, podOf(workload, path), running).map((trial, index) =>
    refusalsOf(trial, index > 0),
  );
  const claims = claimTrials(workload, running).map((trial) => refusalsOf(trial, false));
  return [...claims, ...pods].find((refusals) => refusals.length) ?? [];
}

export function isSameObjection(a: Objection, b: Objection): boolean {
  return a.by === b.by && a.policy === b.policy && a.field === b.field;
}

/** As `tryPods`, without what the cluster before the merge would refuse in the target branch's own pods. */
export function newPodRefusals(cluster: ClusterState, workload: Manifest, running: Manifest | undefined): PodRefusal[] {
  const path = podSpecPath(workload.object);
  if (!path) return [];
  const pod = podOf(workload, path);
  const mayBeRefused =
    cluster.facts.answers.asksEverything ||
    hasQuota(cluster, workload) ||
    isGoverned(cluster, pod, "CREATE") ||
    !isAsOnTargetBranch(cluster, lastWritten(cluster, workload));
  const refusals = mayBeRefused ? tryPods(cluster, workload, running) : takeOnTrust(cluster, pod, "CREATE", workload);
  const deployed = refusals.length
    ? (cluster.base.get(workload.key)?.stored ?? cluster.facts.baselineOf(workload.key)?.manifest)
    : undefined;
  const old = deployed ? tryPods(cluster.base, deployed, deployed) : [];
  const grows = deployed !== undefined && replicasOf(workload) > replicasOf(deployed);
  return refusals.flatMap((refusal) => {
    if (!old.some((other) => isSameObjection(other.objection, refusal.objection))) return refusal;
    // The quota refuses the old pods too, so the cluster may differ from Git. More pods are then only a likely refusal.
    return grows && refusal.objection.by === "quota" ? { ...refusal, likely: true } : [];
  });
}

function lastWritten(cluster: ClusterState, workload: Manifest): Manifest {
  return cluster.get(workload.key)?.written?.manifest ?? workload;
}
