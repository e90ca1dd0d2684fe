import { hasResourceOption } from "../../../model/argocd/options.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { replicasOf } from "../../cluster/admission/quota-usage.ts";
import { JOB } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { kindOf, runsPods } from "../../cluster/registry.ts";
import { claimsOf } from "../../cluster/state/storage.ts";

/** An update stops every pod before a new one is ready. With one pod, that is often meant. */
function stopsAll(workload: Manifest | undefined): boolean {
  const replicas = workload ? replicasOf(workload) : 0;
  const stopped = workload && kindOf(workload.ref).maxUnavailable?.(workload.object, replicas);
  return replicas > 1 && (stopped ?? 0) >= replicas;
}

export const allPodsDown: Rule = {
  id: "all-pods-down",
  severity: "warning",
  summary: "All the pods of a workload go down at once, where they could roll",
  reason:
    "`Force=true,Replace=true` deletes the workload at every sync, long after the change that needed it. `Recreate`, or a `maxUnavailable` of all pods, stops them at every update.",
  fix: "Remove `Force=true` and `Replace=true` from its sync options.",
  *check({ merge, changes, before }) {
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
