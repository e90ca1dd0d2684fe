import { isDeletionHook, isHook, valuesOf, waveOf } from "../../model/argocd/hooks.ts";
import { cascades, guardOf } from "../../model/argocd/options.ts";
import type { Render } from "../../model/inputs/render.ts";
import { CRD } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { requestDeletion, settle } from "../cluster/controllers.ts";
import { waitsOf } from "../cluster/health.ts";
import type { LiveObject } from "../cluster/state/cluster.ts";
import type { Wait } from "../cluster/state/wait.ts";
import { applyObject } from "./apply.ts";
import type { SyncContext } from "./context.ts";
import { isCertain, type Operation, type Task, waitObstacle } from "./trace.ts";
import type { Waiting } from "./waiting.ts";
import { hangOn } from "./waiting.ts";

type DeletionPhase = "PreDelete" | "PostDelete";

/** As `shouldBeDeleted` in Argo CD's `controller/appcontroller.go`. `Prune=false` is no guard here, and Helm's keep policy is. */
function shouldBeDeleted({ application, deny }: SyncContext, { stored }: LiveObject): boolean {
  const isKept =
    guardOf("Delete", stored.annotations, application) === "false" ||
    valuesOf(stored.annotations, "helm.sh/resource-policy").includes("keep");
  const isItself = stored.is("argoproj.io/Application") && stored.ref.name === application.metadata.name;
  return !stored.is(CRD) && !isKept && !isItself && !deny(stored.ref);
}

/** Waits until each is healthy or gone, and returns why any has failed. */
function* until({ cluster }: SyncContext, manifests: Manifest[]): Waiting<Wait[]> {
  for (;;) {
    settle(cluster);
    const objects = manifests.flatMap(({ key }) => cluster.get(key) ?? []);
    const waits = objects.flatMap((live) => waitsOf(cluster, live));
    if (!waits.length)
      return objects.flatMap(({ status, failure }) => (status === "failed" && failure ? [failure] : []));
    yield waits;
  }
}

/** These hooks have no waves, and are rendered from Git at the moment of deletion. Returns whether they passed. */
function* runHooks(
  context: SyncContext,
  operation: Operation,
  phase: DeletionPhase,
  had: Manifest[],
  now: Render,
): Waiting<boolean> {
  const isOfPhase = ({ annotations }: Manifest): boolean => isDeletionHook(annotations, phase);
  if (!had.some(isOfPhase)) return true;
  if (now.status === "failed") {
    // Only likely: Argo CD usually sees the broken render first, and then drops the hooks' finalizer.
    operation.obstacles.push({ type: "render", failure: now, certainty: "likely" });
    return true;
  }
  const hooks = context.targets.filter(isOfPhase);
  operation.steps.push({
    phase,
    wave: 0,
    reached: true,
    tasks: hooks.map((manifest) => ({ phase, wave: 0, manifest, hook: true, prune: false })),
  });
  operation.obstacles.push(...hooks.flatMap((hook) => applyObject(context, hook, true)));
  if (!operation.obstacles.some(isCertain))
    operation.obstacles.push(...(yield* until(context, hooks)).map(waitObstacle));
  if (operation.obstacles.some(isCertain)) return false;
  for (const { key } of hooks) context.cluster.remove(key);
  return true;
}

function* cascade(context: SyncContext, operation: Operation): Waiting {
  const { application, cluster, id } = context;
  const toDelete = cluster.trackedBy(id).filter((live) => shouldBeDeleted(context, live));
  const confirmations = toDelete.flatMap(({ stored }): Wait[] => {
    const key = (["Delete", "Prune"] as const).find(
      (option) => guardOf(option, stored.annotations, application) === "confirm",
    );
    return key ? [{ resource: stored, cause: { type: "confirmation", option: `${key}=confirm` }, likely: false }] : [];
  });
  if (context.settings.behaviour.confirmsDeletion) yield* hangOn(confirmations);

  const waves = [...new Set(toDelete.map(({ stored }) => waveOf(stored.annotations)))].sort((a, b) => b - a);
  for (const wave of waves) {
    const manifests = toDelete.map(({ stored }) => stored).filter(({ annotations }) => waveOf(annotations) === wave);
    const tasks = manifests.map(
      (manifest): Task => ({ phase: "Sync", wave, manifest, hook: isHook(manifest.annotations), prune: true }),
    );
    operation.steps.push({ phase: "Sync", wave, tasks, reached: true });
    for (const live of manifests.flatMap(({ key }) => cluster.get(key) ?? [])) requestDeletion(cluster, live);
    yield* until(context, manifests);
  }
}

/**
 * As `finalizeApplicationDeletion` in Argo CD's `controller/appcontroller.go`.
 * `had` is what the Application last rendered, which gave it its hook finalizers.
 */
export function* deleteApplication(context: SyncContext, operation: Operation, had: Manifest[], now: Render): Waiting {
  const { preDeleteHooks } = context.settings.behaviour;
  if (preDeleteHooks && !(yield* runHooks(context, operation, "PreDelete", had, now))) return;
  if (cascades(context.application)) yield* cascade(context, operation);
  if (yield* runHooks(context, operation, "PostDelete", had, now)) operation.outcome = "succeeds";
}
