import { SYNC_PHASES } from "../../model/argocd/hooks.ts";
import { compareText } from "../../model/json.ts";
import type { Phase } from "../../model/plan.ts";
import { defines } from "../cluster/api/api.ts";
import { CRD, NAMESPACE } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Task, TraceStep } from "./trace.ts";

/** Argo CD ignores the group here. Kinds that are not listed come last, mixed by name. */
const KIND_ORDER =
  `Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ServiceAccount
  Secret SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole
  ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList RoleBinding RoleBindingList Service DaemonSet
  Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress
  APIService`.split(/\s+/);
const PHASES: readonly Phase[] = SYNC_PHASES;

function kindRank({ manifest }: Task): number {
  const index = KIND_ORDER.indexOf(manifest.ref.kind);
  return index < 0 ? KIND_ORDER.length : index;
}

export function compareSteps(a: Pick<Task, "phase" | "wave">, b: Pick<Task, "phase" | "wave">): number {
  return PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) || a.wave - b.wave;
}

function compareTasks(a: Task, b: Task): number {
  const first = a.manifest;
  const second = b.manifest;
  return (
    compareSteps(a, b) ||
    kindRank(a) - kindRank(b) ||
    compareText(first.ref.name, second.ref.name) ||
    compareText(first.key, second.key)
  );
}

/** Moves a Namespace or a CRD ahead of its first user, into that user's phase and wave. */
function hoist(tasks: Task[], kind: string, uses: (user: Manifest, dependency: Manifest) => boolean): Task[] {
  if (!tasks.some(({ manifest }) => manifest.is(kind))) return tasks;
  const ordered: Task[] = [];
  for (const task of tasks) {
    const isDependency = !task.prune && task.manifest.is(kind);
    const index = isDependency
      ? ordered.findIndex((user) => !user.prune && !user.manifest.is(kind) && uses(user.manifest, task.manifest))
      : -1;
    const user = ordered[index];
    if (user) ordered.splice(index, 0, { ...task, phase: user.phase, wave: user.wave });
    else ordered.push(task);
  }
  return ordered;
}

export function sortTasks(tasks: Task[], destination: string): Task[] {
  // At this point Argo CD has given every object the destination's namespace, cluster-scoped ones too.
  const withNamespaces = hoist(
    tasks.toSorted(compareTasks),
    NAMESPACE,
    (user, { ref }) => (user.ref.namespace || destination) === ref.name,
  );
  return hoist(withNamespaces, CRD, (user, crd) => defines(crd, user.ref));
}

/** Adds tasks to the steps so far. Within a step, prunes come first. */
export function appendSteps(steps: TraceStep[], tasks: Task[], reached: boolean): void {
  for (const task of tasks.toSorted((a, b) => compareSteps(a, b) || Number(b.prune) - Number(a.prune))) {
    const last = steps.at(-1);
    if (last?.reached === reached && last.phase === task.phase && last.wave === task.wave) last.tasks.push(task);
    else steps.push({ phase: task.phase, wave: task.wave, tasks: [task], reached });
  }
}
