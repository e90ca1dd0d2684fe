import { isHook, isSkipped, valuesOf } from "../../model/argocd/hooks.ts";
import { COMPARE_OPTIONS } from "../../model/argocd/options.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { LiveObject } from "../cluster/state/cluster.ts";
import type { SyncContext } from "./context.ts";
import { differenceOf } from "./difference.ts";
import type { Comparison, Difference, ResourceStatus } from "./trace.ts";

/** With `only`, it compares just those targets. */
export type Comparer = (only?: Manifest[]) => Comparison;

function isExtraneous({ target, manifest }: ResourceStatus): boolean {
  return !target && valuesOf(manifest.annotations, COMPARE_OPTIONS).includes("IgnoreExtraneous");
}

/** As `CompareAppState` in Argo CD's `controller/state.go`. It runs after every step, so it keeps its results. */
export function comparerFor(context: SyncContext): Comparer {
  const { cluster, deny, id } = context;
  const hooks = context.targets.filter(({ annotations }) => isHook(annotations));
  const targets = context.targets.filter(({ annotations }) => !isHook(annotations));
  const targetKeys = new Set(targets.map(({ key }) => key));
  const known = new Map<string, { stored: Manifest; difference: Difference }>();
  const isVisible = (live: LiveObject | undefined): live is LiveObject => !!live && !deny(live.stored.ref);

  function compareOne(target: Manifest): ResourceStatus {
    const live = cluster.get(target.key);
    if (!isVisible(live))
      return { manifest: target, target, status: isSkipped(target.annotations) ? "none" : "out-of-sync" };
    const remembered = known.get(target.key);
    const difference = remembered?.stored === live.stored ? remembered.difference : differenceOf(context, target, live);
    known.set(target.key, { stored: live.stored, difference });
    const hasNoStatus = isHook(live.stored.annotations) || isSkipped(target.annotations);
    return {
      manifest: target,
      target,
      live,
      difference,
      status: hasNoStatus ? "none" : difference.modified ? "out-of-sync" : "synced",
    };
  }

  return (only) => {
    const extra = (only ? [] : cluster.trackedBy(id)).filter(
      (live) => !targetKeys.has(live.stored.key) && isVisible(live),
    );
    const all = [
      ...(only ?? targets).map(compareOne),
      ...extra.map(
        (live): ResourceStatus => ({
          manifest: live.stored,
          live,
          status: isHook(live.stored.annotations) ? "none" : "out-of-sync",
        }),
      ),
    ];
    return {
      resources: all.map((resource) =>
        deny(resource.manifest.ref)?.what === "kind" ? { ...resource, status: "unknown" } : resource,
      ),
      hooks,
      outOfSync: all.some((resource) => resource.status === "out-of-sync" && !isExtraneous(resource)),
      errors: all.flatMap(({ difference }) => difference?.errors ?? []),
    };
  };
}
