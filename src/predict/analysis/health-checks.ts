import type { Manifest } from "../cluster/api/manifest.ts";
import { healthScriptOf } from "../cluster/health.ts";
import type { RuleContext } from "./rule-context.ts";

/** Custom resources in a wave of their own, which Argo CD counts as healthy the moment they are applied. */
export function uncheckedBeforeLaterSteps({ merge, after, settings }: RuleContext): Manifest[] {
  const steps = merge.operation?.steps.filter(({ phase }) => phase === "Sync").slice(0, -1) ?? [];
  const manifests = steps.flatMap(({ tasks }) => tasks.filter(({ prune }) => !prune)).map(({ manifest }) => manifest);
  return manifests.filter(({ ref }) => !after.facts.api.isBuiltIn(ref) && !healthScriptOf(ref, settings.healthScripts));
}
