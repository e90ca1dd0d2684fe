import { isHook } from "../../model/argocd/hooks.ts";
import { automationOf, guardOf } from "../../model/argocd/options.ts";
import { compareText, equal } from "../../model/json.ts";
import type { Action } from "../../model/plan.ts";
import { once } from "../../util/memo.ts";
import type { Operation } from "../argocd/trace.ts";
import { CRD } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { kindOf } from "../cluster/registry.ts";
import type { LiveObject } from "../cluster/state/cluster.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import type { Simulation } from "../simulate/simulate.ts";
import { clusterIn, type DeployedApplication, type World } from "../simulate/world.ts";

/** What becomes of one object. */
export interface Effect {
  manifest: Manifest;
  action: Action;
  /** A plan lists neither hooks nor the Namespace that is made for an Application. */
  listed: boolean;
  /** The data that an update destroys, as the end of "deletes …". */
  sheds?: string;
}

function present(world: World, cluster: string, key: string): LiveObject | undefined {
  const live = clusterIn(world, cluster).get(key);
  return live?.terminating ? undefined : live;
}

function isListed({ stored }: LiveObject): boolean {
  return !isHook(stored.annotations) && (stored.tracking !== undefined || stored.is(CRD));
}

function actionOf(before: LiveObject | undefined, after: LiveObject | undefined): Action | undefined {
  if (!before || !after) return after ? "create" : before && "delete";
  if (before.uid !== after.uid) return "recreate";
  const isSame =
    before.stored === after.stored ||
    equal({ ...before.stored.object, apiVersion: "" }, { ...after.stored.object, apiVersion: "" });
  return isSame && before.stored.tracking?.mark === after.stored.tracking?.mark ? undefined : "update";
}

const byKey = (a: Effect, b: Effect): number => compareText(a.manifest.key, b.manifest.key);

/** Reads each Application's effects off the worlds before and after a simulation. */
export function effectsReader(
  catalog: RenderCatalog,
  { before, after, touched }: Simulation,
): (id: string) => Effect[] {
  const declaredBy = (deployed: DeployedApplication | undefined): { cluster: string; manifest: Manifest }[] => {
    const cluster = deployed?.version && catalog.clusterKey(deployed.input, deployed.version);
    return cluster
      ? deployed.rendered.filter(({ annotations }) => !isHook(annotations)).map((manifest) => ({ cluster, manifest }))
      : [];
  };
  const stillDeclared = once(
    () =>
      new Set(
        [...after.applications.values()]
          .flatMap(declaredBy)
          .map(({ cluster, manifest }) => `${cluster} ${manifest.key}`),
      ),
  );

  return (id) => {
    const effects = new Map<string, Effect>();
    for (const { cluster, key } of touched.get(id) ?? []) {
      const old = present(before, cluster, key);
      const now = present(after, cluster, key);
      const action = actionOf(old, now);
      const live = now ?? old;
      if (!action || !live) continue;
      const sheds =
        old && action === "update" ? kindOf(live.stored.ref).sheds?.(old.stored.object, live.stored.object) : undefined;
      effects.set(`${cluster} ${key}`, { manifest: live.stored, action, listed: isListed(live), sheds });
    }
    const own = new Set(
      declaredBy(after.applications.get(id)).map(({ cluster, manifest }) => `${cluster} ${manifest.key}`),
    );
    for (const { cluster, manifest } of declaredBy(before.applications.get(id))) {
      const place = `${cluster} ${manifest.key}`;
      const live = own.has(place) ? undefined : present(after, cluster, manifest.key);
      const existed = present(before, cluster, manifest.key);
      if (live && existed && isListed(live) && !stillDeclared().has(place))
        effects.set(place, { manifest: live.stored, action: "orphan", listed: true });
    }
    return [...effects.values()].sort(byKey);
  };
}

/** What a sync that stops halfway was going to do. */
export function intendedEffects({ comparison, trigger, version, steps }: Operation, done: Effect[]): Effect[] {
  const prunes = trigger === "automatic" && automationOf(version.object)?.prune;
  const fromComparison = (comparison?.resources ?? []).flatMap(({ manifest, target, live, status }): Effect[] => {
    if (status === "synced" || status === "none") return [];
    const isPruned = prunes && guardOf("Prune", manifest.annotations, version.object) !== "false";
    return [{ manifest, action: target ? (live ? "update" : "create") : isPruned ? "delete" : "orphan", listed: true }];
  });
  const fromDeletion = steps
    .flatMap(({ tasks }) => (trigger === "deletion" ? tasks : []))
    .filter(({ prune, hook }) => prune && !hook);
  const intended = [
    ...fromComparison,
    ...fromDeletion.map(({ manifest }): Effect => ({ manifest, action: "delete", listed: true })),
  ];
  const certain = done.filter(({ action }) => action !== "orphan");
  const all = [...done, ...intended, ...certain];
  return [...new Map(all.map((effect) => [effect.manifest.key, effect])).values()].sort(byKey);
}
