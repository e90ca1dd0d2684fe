import { deletePolicies, isHook, syncPhases } from "../../model/argocd/hooks.ts";
import { hasSyncOption } from "../../model/argocd/options.ts";
import type { Settings } from "../../model/argocd/settings.ts";
import { defaultSettings } from "../../model/argocd/settings.ts";
import { applicationId, clusterId } from "../../model/ids.ts";
import type { ApplicationInput, ApplicationVersion } from "../../model/inputs/inputs.ts";
import { refKey } from "../../model/kube/ref.ts";
import { methodOf, recordOf } from "../argocd/method.ts";
import { managedNamespace } from "../argocd/tasks.ts";
import { lastSyncOf } from "../argocd/trigger.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Method } from "../cluster/api/merge.ts";
import { hasShortTtl } from "../cluster/controllers.ts";
import { kindOf } from "../cluster/registry.ts";
import { ClusterState } from "../cluster/state/cluster.ts";
import { namespaceRef } from "../cluster/state/facts.ts";
import { admissionRequest } from "../cluster/write.ts";
import type { RenderCatalog } from "./catalog.ts";
import { seedLive } from "./seed-live.ts";
import { clusterIn, type DeployedApplication, type World } from "./world.ts";

/** Whether a successful sync leaves it in the cluster. */
function stays(manifest: Manifest): boolean {
  const { annotations } = manifest;
  if (!syncPhases(annotations).some((phase) => phase !== "SyncFail")) return false;
  if (isHook(annotations) && deletePolicies(annotations).includes("HookSucceeded")) return false;
  return !hasShortTtl(manifest);
}

function deploy(cluster: ClusterState, manifest: Manifest, method: Method, { behaviour }: Settings): void {
  const kind = kindOf(manifest.ref);
  const stored = manifest.deriving(() => {
    const { object } = admissionRequest(cluster, { manifest, method }).result;
    return kind.assignWhenHealthy?.(object) ?? object;
  });
  const pods = kind.startsPods ? stored : undefined;
  cluster.put({ stored, ...recordOf(manifest, method, behaviour), uid: Symbol(), status: "ready", pods });
}

function seedApplication(
  catalog: RenderCatalog,
  cluster: ClusterState,
  input: ApplicationInput,
  version: ApplicationVersion,
): DeployedApplication {
  const { targets } = catalog.targetsOf(input, version, "base");
  const render = catalog.renderOf(input, version, "base");
  const settings = catalog.settingsOf(input, "base");
  const { namespace } = version.object.spec.destination;
  const hasNamespace = cluster.get(namespaceRef(namespace)) !== undefined;
  if (targets.length && !hasNamespace && hasSyncOption(version.object, "CreateNamespace=true"))
    deploy(cluster, managedNamespace(version.object), "client", settings);
  if (render?.status !== "rendered" || targets.length) cluster.facts.addExisting(namespaceRef(namespace));

  for (const manifest of targets) {
    const method = methodOf({ application: version.object, settings }, manifest);
    cluster.facts.addBaseline(manifest, method);
    cluster.facts.addExisting(namespaceRef(manifest.ref.namespace));
    // With `FailOnSharedResource`, it cannot be the owner of an object that another Application has too.
    const yields =
      cluster.get(manifest.key)?.stored.tracking && hasSyncOption(version.object, "FailOnSharedResource=true");
    if (stays(manifest) && !yields) deploy(cluster, manifest, method, settings);
  }
  if (input.live?.checked) seedLive(cluster, input, input.live);
  // The target branch does not render, so an older commit is deployed. Anything may exist.
  else if (render?.status === "failed" && !version.lastRendered)
    for (const { ref } of catalog.targetsOf(input, input.head, "head").targets) cluster.facts.addExisting(ref);
  const lastSync =
    render?.status === "rendered" ? lastSyncOf({ application: version.object, render }, "base", true) : undefined;
  const live = input.live?.checked ? input.live : undefined;
  const stuck = live?.operation?.stuck !== undefined;
  return { input, version, lastSync, rendered: targets, stuck, mayBeOutOfSync: live !== undefined };
}

/** The world in which the target branch is deployed, whole and healthy. */
export function seedWorld(catalog: RenderCatalog): World {
  const clusters = new Map([...catalog.facts].map(([key, facts]) => [key, new ClusterState(facts)]));
  const world: World = { clusters, applications: new Map(), projects: new Map() };
  for (const [key, cluster] of clusters) {
    for (const manifest of catalog.externalObjects(key)) deploy(cluster, manifest, "server", defaultSettings());
  }
  for (const instance of catalog.inputs.instances) {
    const own = clusters.get(clusterId(instance.name, "in-cluster"))?.facts;
    for (const ref of instance.bootstrapped)
      own?.addExisting(own.api.isNamespaced(ref) ? ref : { ...ref, namespace: "" });
    for (const { object } of instance.projects.base)
      world.projects.set(`${instance.name}/${object.metadata.name}`, object);
  }
  for (const input of catalog.inputs.applications) {
    const { base, head } = input;
    const deployed = base && seedApplication(catalog, clusterIn(world, catalog.clusterKey(input, base)), input, base);
    world.applications.set(
      applicationId(input),
      deployed ?? { input, rendered: [], stuck: false, mayBeOutOfSync: false },
    );
    if (!head) continue;
    const { facts } = clusterIn(world, catalog.clusterKey(input, head));
    for (const manifest of catalog.targetsOf(input, head, "head").targets)
      facts.addDeclared(manifest, applicationId(input));
    // Until a parent delivers its new destination, it sends the new files to the old one.
    const isMoving = JSON.stringify(base?.object.spec.destination) !== JSON.stringify(head.object.spec.destination);
    if (base && head.parent && isMoving && input.changedPaths.length) {
      const old = clusterIn(world, catalog.clusterKey(input, base)).facts;
      for (const manifest of catalog.targetsOf(input, base, "head").targets)
        old.addDeclared(manifest, applicationId(input));
    }
    const render = catalog.renderOf(input, head, "head");
    if (head.assumed || render?.status !== "rendered" || render.partial)
      facts.addUnseen(head.object.spec.destination.namespace);
    if (!head.assumed) continue;
    // It is planned with no Application, so we cannot know who makes its namespaces, and take them to exist.
    const { targets } = catalog.targetsOf(input, head, "head");
    const own = new Set(targets.map(({ key }) => key));
    const used = targets.map(({ ref }) => namespaceRef(ref.namespace)).filter((ref) => !own.has(refKey(ref)));
    for (const ref of [namespaceRef(head.object.spec.destination.namespace), ...used]) facts.addExisting(ref);
  }
  return world;
}
