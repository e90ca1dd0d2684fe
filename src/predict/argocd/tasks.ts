import { isHook, syncPhases, waveOf } from "../../model/argocd/hooks.ts";
import { hasResourceOption, hasSyncOption, SYNC_OPTIONS } from "../../model/argocd/options.ts";
import type { JsonObject } from "../../model/json.ts";
import { refKey } from "../../model/kube/ref.ts";
import { contentOf, Manifest } from "../cluster/api/manifest.ts";
import { namespaceRef } from "../cluster/state/facts.ts";
import { namespacePresence } from "../cluster/state/presence.ts";
import type { SyncContext } from "./context.ts";
import { sortTasks } from "./order.ts";
import type { Comparison, Task } from "./trace.ts";

/** The untracked Namespace that `CreateNamespace=true` applies. */
export function managedNamespace({ spec }: SyncContext["application"]): Manifest {
  const name = spec.destination.namespace;
  const managed = spec.syncPolicy?.managedNamespaceMetadata;
  const extra = managed && {
    labels: managed.labels,
    annotations: { ...managed.annotations, [SYNC_OPTIONS]: "ServerSideApply=true" },
  };
  const object: JsonObject = { apiVersion: "v1", kind: "Namespace", metadata: { name, ...extra } };
  return new Manifest({ ref: namespaceRef(name), apiVersion: "v1" }, contentOf(object));
}

function namespaceTask({ application, cluster }: SyncContext, { resources }: Comparison): Task[] {
  const { namespace } = application.spec.destination;
  if (!namespace || !hasSyncOption(application, "CreateNamespace=true")) return [];
  const key = refKey(namespaceRef(namespace));
  if (resources.some(({ target }) => target?.key === key)) return [];
  const exists = cluster.get(key) || namespacePresence(cluster, namespace) === "present";
  if (exists && !application.spec.syncPolicy?.managedNamespaceMetadata) return [];
  return [{ phase: "PreSync", wave: 0, manifest: managedNamespace(application), hook: false, prune: false }];
}

function tasksFor(manifest: Manifest, prune: boolean): Task[] {
  const { annotations } = manifest;
  return syncPhases(annotations).map((phase) => ({
    phase,
    wave: waveOf(annotations),
    manifest,
    hook: isHook(annotations),
    prune,
  }));
}

/** Prunes run in the reverse of their waves, and `PruneLast` ones after the last Sync wave. */
function reorderPrunes({ application }: SyncContext, tasks: Task[]): Task[] {
  const waves = [...new Set(tasks.filter(({ prune }) => prune).map(({ wave }) => wave))].sort((a, b) => a - b);
  if (!waves.length) return tasks;
  const mirrors = new Map(waves.map((wave, index) => [wave, waves.at(-1 - index)]));
  const mirrored = tasks.map((task) => (task.prune ? { ...task, wave: mirrors.get(task.wave) ?? task.wave } : task));
  const last =
    mirrored.reduce((highest, { phase, wave }) => (phase === "Sync" ? Math.max(highest, wave) : highest), 0) + 1;
  const isLast = ({ manifest }: Task): boolean =>
    hasSyncOption(application, "PruneLast=true") || hasResourceOption(manifest.annotations, "PruneLast=true");
  return mirrored.map((task) => (task.prune && isLast(task) ? { ...task, wave: last } : task));
}

/**
 * As `getSyncTasks` in gitops-engine's `pkg/sync/sync_context.go`.
 * `only` holds the resources of a selective sync, which has no hooks.
 */
export function tasksOf(context: SyncContext, comparison: Comparison, only?: ReadonlySet<string>): Task[] {
  const resources = comparison.resources.filter(
    ({ manifest }) => !isHook(manifest.annotations) && (!only || only.has(manifest.key)),
  );
  const tasks = [
    ...resources.flatMap(({ manifest, target }) => tasksFor(manifest, !target)),
    ...(only ? [] : comparison.hooks).flatMap((hook) => tasksFor(hook, false)),
    ...namespaceTask(context, comparison),
  ];
  return sortTasks(reorderPrunes(context, tasks), context.application.spec.destination.namespace);
}
