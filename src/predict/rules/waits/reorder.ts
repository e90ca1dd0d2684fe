import { isHook } from "../../../model/argocd/hooks.ts";
import { referencesOf } from "../../../model/kube/references.ts";
import { unique } from "../../../util/group.ts";
import type { Cure } from "../../analysis/cure.ts";
import { asHook, inWave } from "../../analysis/cure.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { allNamed, named } from "../../analysis/words.ts";
import type { Task } from "../../argocd/trace.ts";
import { CLAIM } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { providersOf } from "../../cluster/state/presence.ts";

/** The ordinary resources that a hook needs, but for claims, which bind only beside their pod. */
function needsOf({ after, head }: RuleContext, hook: Manifest): Manifest[] {
  const { namespace } = hook.ref;
  const makers = head.targets.filter(({ ref, annotations }) => ref.namespace === namespace && !isHook(annotations));
  return unique(
    referencesOf(hook.object).flatMap(({ kind, name, key }) =>
      providersOf(after, makers, { group: "", kind, namespace, name }, key),
    ),
  );
}

/**
 * Moves a PreSync hook to an early wave of Sync. It still runs first, and what it needs can stay an ordinary resource.
 */
function aheadOfSync(context: RuleContext, { manifest: hook, phase, wave }: Task): Cure[] {
  const tasks = context.merge.operation?.steps.flatMap((step) => step.tasks) ?? [];
  if (phase !== "PreSync" || tasks.some((task) => task.phase === "PreSync" && task.wave > wave)) return [];
  const first = Math.min(0, ...tasks.filter((task) => task.phase === "Sync").map((task) => task.wave));
  const needs = needsOf(context, hook);
  const earlier = needs.map((need) => inWave(need, first - (need.is(CLAIM) ? 1 : 2)));
  const summary = `Run ${named(hook)} first in the Sync phase, after ${allNamed(needs)}.`;
  return needs.length ? [{ summary, steps: [asHook(hook, "Sync", first - 1), ...earlier] }] : [];
}

/** The ways to bring a provider before the one who waits for it. */
export function reorderings(context: RuleContext, waiter: Task, provider: Task): Cure[] {
  const { manifest } = provider;
  const isPlain = waiter.phase === "Sync" && !provider.hook;
  const moves = [waiter.wave, waiter.wave - 1].map((wave): Cure => {
    const summary = isPlain
      ? `Put ${named(manifest)} in wave ${wave}.`
      : `Make ${named(manifest)} a ${waiter.phase} hook in wave ${wave}.`;
    return { summary, steps: [isPlain ? inWave(manifest, wave) : asHook(manifest, waiter.phase, wave)] };
  });
  const wave = provider.wave + 1;
  const later: Cure = {
    summary: `Put ${named(waiter.manifest)} in wave ${wave} of ${provider.phase}.`,
    steps: [waiter.hook ? asHook(waiter.manifest, provider.phase, wave) : inWave(waiter.manifest, wave)],
  };
  // A hook is recreated on every sync, so nothing that holds data or serves traffic is made one.
  const mayMove =
    isPlain || provider.hook || ["/Secret", "/ConfigMap", "/ServiceAccount"].some((kind) => manifest.is(kind));
  return [...(provider.hook ? [] : aheadOfSync(context, waiter)), ...(mayMove ? moves : []), later];
}
