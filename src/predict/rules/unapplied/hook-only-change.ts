import { isHook, syncPhases } from "../../../model/argocd/hooks.ts";
import { startsWith } from "../../../model/path.ts";
import type { Rule } from "../../analysis/rule.ts";
import { command, named } from "../../analysis/words.ts";
import { unstablePaths } from "../../diff/noise.ts";

export const hookOnlyChange: Rule = {
  id: "hook-only-change",
  severity: "warning",
  summary: "A hook changes, and no sync starts",
  reason:
    "Hooks have no sync status, so a change to hooks alone leaves the Application Synced. The new hook first runs with some later change.",
  fix: "Sync it by hand after the merge, or change an ordinary resource with it.",
  *check({ changes, merge, application, input, renders: { head } }) {
    if (merge.trigger !== "none" || !merge.isUnobstructed || merge.trace.idle?.why === "window" || !input.head) return;
    for (const { before, after: resource, paths } of changes) {
      if (
        !resource ||
        !syncPhases(resource.annotations).length ||
        !(isHook(resource.annotations) || isHook(before?.annotations ?? {}))
      )
        continue;
      const unstable = head?.status === "rendered" ? unstablePaths(head, resource) : [];
      if (before && paths.every((path) => unstable.some((prefix) => startsWith(path, prefix)))) continue;
      yield {
        resource,
        title: "A change to a hook starts no sync",
        message: `${named(resource)} ${before ? "changes" : "is new"}, but a hook never makes an Application out of sync. It first runs with the next sync.`,
        commands: [command("argocd", "app", "sync", application.metadata.name)],
      };
    }
  },
};
