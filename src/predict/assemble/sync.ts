import { automationOf, guardOf } from "../../model/argocd/options.ts";
import type { Step, Sync } from "../../model/plan.ts";
import { code } from "../../model/prose.ts";
import type { RuleContext } from "../analysis/rule-context.ts";
import type { SyncResult } from "../analysis/sync-result.ts";
import { isCertain, type Operation, type TraceStep } from "../argocd/trace.ts";

function stepsOf({ operation, obstacles }: SyncResult): Step[] {
  if (!operation) return [];
  const blocking = new Set(obstacles.filter(isCertain).map(({ resource }) => resource?.key));
  const blocks = (step: TraceStep): boolean => step.tasks.some(({ manifest }) => blocking.has(manifest.key));
  const doubted = new Set(
    obstacles.filter(({ certainty }) => certainty === "likely").map(({ resource }) => resource?.key),
  );
  const { steps, outcome } = operation;
  const reached = steps.filter((step) => step.reached && (outcome === "hangs" || step.phase !== "SyncFail"));
  // A sync that is refused before its first write stops at the step that holds the culprit.
  const stop =
    outcome === "succeeds"
      ? undefined
      : steps.some((step) => !step.reached && blocks(step)) && !reached.some(blocks)
        ? steps.find(blocks)
        : reached.at(-1);
  return steps.map((step) => ({
    phase: step.phase,
    wave: step.wave,
    resources: step.tasks.map(({ manifest, hook, prune }) => ({
      ...manifest.ref,
      hook,
      ...(prune && { prune }),
      ...(step === stop && blocking.has(manifest.key) && { blocks: true }),
    })),
    state: step === stop && outcome !== "succeeds" ? outcome : step.reached ? "done" : "not-reached",
    ...(step.reached &&
      step !== stop &&
      step.tasks.some(({ manifest }) => doubted.has(manifest.key)) && { mayStop: true as const }),
  }));
}

function whyOf(
  { input, changes, version, isOutsideGeneratePaths }: RuleContext,
  { trace, operation, after }: SyncResult,
  id: string,
): string | undefined {
  if (trace.queued) return "behind the stuck sync";
  if (trace.awaitsParent && operation) return `after ${code(trace.awaitsParent)} is synced`;
  if (trace.deferred) return "when its sync window opens";
  const rollout = version.set?.rollout;
  if (rollout && operation && operation.trigger !== "deletion")
    return rollout.step ? `in step ${rollout.step} of ${rollout.steps}` : "in no step of the rollout";
  if (operation) return operation.selective ? "by self-heal" : undefined;
  switch (trace.idle?.why) {
    case "held":
      return `held by ${code(trace.idle.by)} in an earlier step`;
    case "skip-reconcile":
      return "has `skip-reconcile`";
    case "refused":
      return trace.idle.obstacles.some(({ type }) => type === "render") ? "cannot be rendered" : "refused by Argo CD";
    case "window":
      return "held by a sync window";
    case "only-prunes":
      return "prune is off";
    case "already-attempted":
      return isOutsideGeneratePaths ? "outside its `manifest-generate-paths`" : "this revision was synced before";
    case "unchecked":
      return "not checked";
    case undefined:
      if (input.selection === "pinned") return "follows another revision";
      if (!input.head && after.applications.get(id)?.version) return "the Application stays";
      return changes.length ? "nothing is out of sync" : "no manifest changes";
  }
}

/** What a person who ticks prune would delete. */
export function prunableOf(
  { trace }: SyncResult,
  operation: Operation | undefined,
  application: RuleContext["application"],
): Sync["prunable"] {
  if (operation?.trigger === "deletion" || automationOf(application)?.prune) return [];
  const extra =
    trace.comparison?.resources.filter(
      ({ manifest, target, status }) =>
        !target && status === "out-of-sync" && !trace.comparison?.hooks.some(({ key }) => key === manifest.key),
    ) ?? [];
  return extra
    .filter(({ manifest }) => guardOf("Prune", manifest.annotations, application) !== "false")
    .map(({ manifest }) => manifest.ref);
}

export function syncOf(context: RuleContext, result: SyncResult): Sync {
  const { trigger, outcome, operation, effects, done } = result;
  const stops = operation !== undefined && operation.outcome !== "succeeds";
  // The merge starts nothing here. The simulation shows what a later promotion will deploy, so its trigger is manual.
  const { promotion } = context.version;
  const awaitsPromotion = promotion !== undefined && trigger === "automatic";
  return {
    trigger: awaitsPromotion ? "manual" : trigger,
    outcome,
    resources: effects.filter(({ listed }) => listed).map(({ manifest, action }) => ({ ...manifest.ref, action })),
    steps: stepsOf(result),
    why: whyOf(context, result, context.id),
    applied: stops
      ? done.filter(({ listed, action }) => listed && action !== "orphan").map(({ manifest }) => manifest.ref)
      : [],
    prunable: prunableOf(result, operation, operation?.version.object ?? context.application),
  };
}
