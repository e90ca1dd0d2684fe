import { hasResourceOption } from "../../../model/argocd/options.ts";
import type { Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { named } from "../../analysis/words.ts";
import { replicasOf } from "../../cluster/admission/quota-usage.ts";
import { DEPLOYMENT, JOB } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { kindOf, runsPods } from "../../cluster/registry.ts";
import { claimsOf } from "../../cluster/state/storage.ts";

/** An update stops every pod before a new one is ready. With one pod, that is often meant. */
function stopsAll(workload: Manifest | undefined): boolean {
  const replicas = workload ? replicasOf(workload) : 0;
  const stopped = workload && kindOf(workload.ref).maxUnavailable?.(workload.object, replicas);
  return replicas > 1 && (stopped ?? 0) >= replicas;
}

/** Each Deployment that one step prunes while it creates another to take over its Service. */
function renamedAtOnce({ merge, links, before, after }: RuleContext): [Manifest, Manifest][] {
  const tasksOfSteps = merge.operation?.outcome === "succeeds" ? merge.operation.steps.map(({ tasks }) => tasks) : [];
  return tasksOfSteps.flatMap((tasks) =>
    tasks.flatMap(({ manifest: old, prune }): [Manifest, Manifest][] => {
      if (!prune || !old.is(DEPLOYMENT) || after.get(old.key) || replicasOf(old) < 2) return [];
      const servers = links.before
        .dependentsOf(old)
        .flatMap((one) => (one.is("/Service") && after.get(one.key)?.stored) || [])
        .flatMap((service) => links.after.from(service)[0]?.found ?? []);
      const isNewHere = ({ key }: Manifest): boolean =>
        !before.get(key) && tasks.some((one) => one.manifest.key === key);
      return servers[0] && servers.every(isNewHere) ? [[old, servers[0]]] : [];
    }),
  );
}

export const allPodsDown: Rule = {
  id: "all-pods-down",
  severity: "warning",
  summary: "All the pods of a workload go down at once, where they could roll",
  reason:
    "`Force=true,Replace=true` deletes the workload at every sync, long after the change that needed it. `Recreate`, or a `maxUnavailable` of all pods, stops them at every update.",
  fix: "Remove `Force=true` and `Replace=true` from its sync options.",
  *check(context) {
    const { merge, changes, before } = context;
    for (const { manifest: resource, action, listed } of merge.done) {
      if (action !== "recreate" || !listed || !runsPods(resource) || resource.is(JOB) || resource.is("/Pod")) continue;
      const old = before.get(resource.key)?.stored;
      if (!hasResourceOption(old?.annotations, "Force=true")) continue;
      yield {
        resource,
        title: `All pods of ${named(resource)} go down at once`,
        message:
          "It still has `Force=true` from an earlier change, so the sync deletes it and creates it anew. Nothing serves until the new pods are ready.",
      };
    }
    for (const [old, resource] of renamedAtOnce(context)) {
      yield {
        resource,
        title: `All pods go down as ${named(old)} is renamed`,
        message: `The sync deletes it without waiting for ${named(resource)}. Nothing serves until the new pods are ready.`,
        fix: "Keep the name. Or give the Application the sync option `PruneLast=true`, so that the old pods go last.",
      };
    }
    for (const { before: old, after: resource } of changes) {
      if (!old || !resource || !stopsAll(resource) || stopsAll(old) || replicasOf(old) < 2) continue;
      // A claim that only one node can mount is a good reason.
      if (claimsOf(resource).length) continue;
      yield {
        resource,
        field: "spec.strategy",
        title: `All pods of ${named(resource)} go down at each update`,
        message: `Its new strategy stops all ${replicasOf(resource)} pods before a new one is ready.`,
        fix: "Use `RollingUpdate`, with a `maxUnavailable` below the number of replicas.",
      };
    }
  },
};
