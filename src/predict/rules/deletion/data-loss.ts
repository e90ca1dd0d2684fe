import { isHook } from "../../../model/argocd/hooks.ts";
import { code, list } from "../../../model/prose.ts";
import { unique } from "../../../util/group.ts";
import type { Effect } from "../../analysis/effects.ts";
import { dataLostIn, isDestructive } from "../../analysis/losses.ts";
import { successorOf } from "../../analysis/renaming.ts";
import type { Observation, Rule } from "../../analysis/rule.ts";
import { allNamed, named } from "../../analysis/words.ts";
import { CLAIM, JOB, NAMESPACE } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { kindOf } from "../../cluster/registry.ts";
import type { ClusterState } from "../../cluster/state/cluster.ts";
import { claimsOf } from "../../cluster/state/storage.ts";

const GUARD = "`argocd.argoproj.io/sync-options: Prune=false`";

/** Whether a hook's data is meant to be thrown away: it holds only other hooks, or only Jobs and hooks use it. */
function isScratch(cluster: ClusterState, hook: Manifest): boolean {
  const { contents } = kindOf(hook.ref);
  if (contents) return contents(hook, cluster).every(({ stored }) => isHook(stored.annotations));
  const users = cluster
    .inNamespace(hook.ref.namespace)
    .filter(({ stored }) => claimsOf(stored).includes(hook.ref.name));
  return (
    hook.is(CLAIM) && users.every(({ stored }) => stored.is(JOB) || (stored.is("/Pod") && isHook(stored.annotations)))
  );
}

function fixFor({ manifest, action }: Effect, isOldHook: boolean): string {
  const accept = "If the deletion is meant, take a backup and accept the finding.";
  if (isOldHook) return `Give it \`argocd.argoproj.io/hook: Skip\`, so that syncs leave it alone. ${accept}`;
  if (action === "recreate")
    return `Remove \`Force=true\` from it in a change of its own, and keep its immutable fields. ${accept}`;
  const { keptBy } = kindOf(manifest.ref);
  return `To keep it, first merge and sync ${GUARD} on it${keptBy ? `; to keep only its data, ${keptBy}` : ""}. ${accept}`;
}

/** Two Applications declare it, and the one that owns it is deleted. `Prune=false` does not stop that. */
function lostWithOtherApplication(resource: Manifest, other: string, loss: string | undefined): Observation {
  return {
    resource,
    title: `${named(resource)} is deleted with ${code(other)}`,
    message: `Deleting ${code(other)} deletes ${named(resource)} with ${loss}, though this Application declares it too. A revert does not bring it back.`,
    fix: `First merge and sync \`argocd.argoproj.io/sync-options: Delete=false\` on it, in both Applications.`,
  };
}

export const dataLoss: Rule = {
  id: "data-loss",
  severity: "error",
  traits: ["destroys-data"],
  dependsOnPolicy: true,
  summary: "The sync deletes data: a claim, a Namespace, a CRD or an operator's database",
  reason:
    "Its data, its contents or its objects go with it, and a revert brings back only an empty one. Helm's keep policy does not stop a prune, and a hook is deleted on every sync.",
  fix: `To keep it, first sync ${GUARD} onto it, in a change of its own. If the deletion is meant, take a backup and accept the finding.`,
  *check({ merge, before, circle, id, input, changes }) {
    if (merge.operation?.trigger === "deletion") return;
    for (const effect of dataLostIn(merge).filter(isDestructive)) {
      const { manifest: resource, action, listed } = effect;
      const old = before.get(resource.key)?.stored;
      const isOldHook = !listed && old !== undefined && isHook(old.annotations);
      if (isOldHook && isScratch(before, old)) continue;
      const deleter =
        old?.tracking && old.tracking.application !== id ? circle.application(old.tracking.application) : undefined;
      if (deleter && !deleter.head) {
        // A renaming is reported once, for the old Application, and that finding names the data.
        if (successorOf(circle, deleter)?.name !== input.name)
          yield lostWithOtherApplication(resource, deleter.name, merge.lossOf(resource));
        continue;
      }
      const inside = resource.is(NAMESPACE) ? before.inNamespace(resource.ref.name).map(({ stored }) => stored) : [];
      const owners = unique(
        inside.flatMap(({ tracking }) => (tracking && tracking.application !== id ? tracking.application : [])),
      );
      const others = owners.flatMap((owner) => circle.application(owner)?.name ?? []);
      const successor = changes.find(
        ({ before, manifest }) => !before && manifest.ref.kind === resource.ref.kind && action === "delete",
      )?.manifest;
      yield {
        resource,
        title: `${named(resource)} is ${action === "delete" ? "deleted" : "deleted and recreated"}`,
        message: [
          ...(isOldHook ? ["It is a hook, and Argo CD deletes a hook before each run."] : []),
          `The sync deletes ${named(resource)} with ${merge.lossOf(resource)}${inside.length ? `, such as ${allNamed(inside)}` : ""}.`,
          ...(others.length ? [`It holds resources of ${list(others.map(code))} too.`] : []),
          ...(successor ? [`${named(successor)} starts empty.`] : []),
          "A revert does not bring it back.",
        ].join(" "),
        fix: fixFor(effect, isOldHook),
      };
    }
  },
};
