import { isHook } from "../../../model/argocd/hooks.ts";
import type { Rule } from "../../analysis/rule.ts";
import { introducing } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { kindOf } from "../../cluster/registry.ts";

export const hookDeletesItself: Rule = {
  id: "hook-deletes-itself",
  severity: "warning",
  summary: "A hook's Job is gone before an Argo CD older than 3.0 sees it finish",
  reason:
    "With `ttlSecondsAfterFinished: 0`, Kubernetes deletes the Job as it ends. Argo CD can miss that, and wait for ever.",
  fix: "Remove the TTL, and use the hook delete policy `HookSucceeded`.",
  *check(context) {
    if (context.settings.behaviour.holdsHooks) return;
    const vanishes = (manifest: Manifest): boolean =>
      isHook(manifest.annotations) && kindOf(manifest.ref).ttlSeconds?.(manifest) === 0;
    for (const resource of introducing(context, vanishes)) {
      yield {
        resource,
        title: "A hook deletes itself at once",
        message: `\`ttlSecondsAfterFinished: 0\` can delete ${named(resource)} before Argo CD sees it finish. The sync then hangs.`,
      };
    }
  },
};
