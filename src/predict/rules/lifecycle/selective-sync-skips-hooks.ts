import { syncPhases } from "../../../model/argocd/hooks.ts";
import { automationOf } from "../../../model/argocd/options.ts";
import { introducing, type Rule } from "../../analysis/rule.ts";
import { allNamed } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { isHookJob } from "./jobs.ts";

export const selectiveSyncSkipsHooks: Rule = {
  id: "selective-sync-skips-hooks",
  severity: "note",
  summary: "Some syncs skip the hooks",
  reason:
    "A sync of selected resources, a self-heal and `argocd app rollback` run no hooks, so new code can start without its migration.",
  fix: "Sync the whole Application, not selected resources, whenever its hooks must run.",
  *check(context) {
    const { application, merge, head } = context;
    const automation = automationOf(application);
    const isPreSync = (manifest: Manifest): boolean =>
      isHookJob(manifest) && syncPhases(manifest.annotations).includes("PreSync");
    const hooks = merge.operation?.selective
      ? head.targets.filter(isHookJob)
      : automation && !automation.selfHeal
        ? []
        : introducing(context, isPreSync);
    if (!hooks.length) return;
    const sync = merge.operation?.selective
      ? "This self-heal"
      : automation
        ? "A self-heal"
        : "A selective sync, or a rollback,";
    yield {
      resource: hooks[0],
      title: "A selective sync skips hooks",
      message: `${sync} applies resources without running ${allNamed(hooks)}.`,
    };
  },
};
