import { syncPhases, waveOf } from "../../../model/argocd/hooks.ts";
import { equal } from "../../../model/json.ts";
import { referencesOf } from "../../../model/kube/references.ts";
import { providersOf } from "../../cluster/presence.ts";
import { runsPods } from "../../cluster/readiness.ts";
import type { Manifest } from "../../manifest.ts";
import type { Review } from "../../review/review.ts";
import { named } from "../../review/words.ts";
import { compareSteps } from "../../sync/order.ts";
import type { Task } from "../../sync/trace.ts";
import type { Rule } from "../rule.ts";

/** What each workload needs from a later step of the same sync. */
function lateNeeds(
  { after }: Review,
  targets: Manifest[],
  workloads: Manifest[],
): { resource: Manifest; provider: Manifest }[] {
  const stepOf = ({ annotations }: Manifest): Pick<Task, "phase" | "wave"> => ({
    phase: syncPhases(annotations)[0] ?? "SyncFail",
    wave: waveOf(annotations),
  });
  return workloads.filter(runsPods).flatMap((resource) =>
    referencesOf(resource.object).flatMap(({ kind, name, optional, via }) => {
      const makers = targets.filter(({ ref }) => ref.namespace === resource.ref.namespace);
      const [provider] =
        optional || via === "host" ? [] : providersOf(after, makers, { ...resource.ref, group: "", kind, name });
      return provider && syncPhases(resource.annotations).length && compareSteps(stepOf(provider), stepOf(resource)) > 0
        ? [{ resource, provider }]
        : [];
    }),
  );
}

export const newClusterDeadlock: Rule = {
  id: "new-cluster-deadlock",
  severity: "note",
  summary: "The sync succeeds here, but would hang on a new cluster",
  reason: "A pod needs something from a later step, which only an earlier sync has left in place.",
  fix: "Move what it needs ahead of it before the next environment is built.",
  *check(review) {
    const { base, head, changes, merge } = review;
    const isReordered = changes.some(
      ({ before, after }) => before && after && !equal(before.annotations, after.annotations),
    );
    if (merge.outcome !== "succeeds" || !changes.length) return;
    const needs = lateNeeds(
      review,
      head.targets,
      isReordered ? head.targets : changes.flatMap(({ after }) => after ?? []),
    );
    const old = needs.length ? lateNeeds(review, base.targets, base.targets) : [];
    for (const { resource, provider } of needs) {
      if (old.some((need) => need.resource.key === resource.key && need.provider.key === provider.key)) continue;
      yield {
        resource,
        title: "This would hang on a new cluster",
        message: `${named(resource)} needs ${named(provider)}, which comes after it and is there only from an earlier sync.`,
        cause: `${named(resource)} ${named(provider)}`,
      };
    }
  },
};
