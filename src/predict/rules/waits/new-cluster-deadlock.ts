import { syncPhases, waveOf } from "../../../model/argocd/hooks.ts";
import { equal } from "../../../model/json.ts";
import { referencesOf } from "../../../model/kube/references.ts";
import type { Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { named } from "../../analysis/words.ts";
import { compareSteps } from "../../argocd/order.ts";
import type { Task } from "../../argocd/trace.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { runsPods } from "../../cluster/registry.ts";
import { providersOf } from "../../cluster/state/presence.ts";

/** What each workload needs from a later step of the same sync. */
function lateNeeds(
  { after }: RuleContext,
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
  fix: "Put what the pod needs in an earlier wave, before the Application is deployed to a new cluster.",
  *check(context) {
    const { base, head, changes, merge } = context;
    const isReordered = changes.some(
      ({ before, after }) => before && after && !equal(before.annotations, after.annotations),
    );
    if (!merge.isUnobstructed || !changes.length) return;
    const needs = lateNeeds(
      context,
      head.targets,
      isReordered ? head.targets : changes.flatMap(({ after }) => after ?? []),
    );
    const old = needs.length ? lateNeeds(context, base.targets, base.targets) : [];
    for (const { resource, provider } of needs) {
      if (old.some((need) => need.resource.key === resource.key && need.provider.key === provider.key)) continue;
      yield {
        resource,
        key: provider.key,
        title: "The first sync to a new cluster would hang",
        message: `${named(resource)} needs ${named(provider)}, which comes after it and is there only from an earlier sync.`,
        cause: `${named(resource)} ${named(provider)}`,
      };
    }
  },
};
