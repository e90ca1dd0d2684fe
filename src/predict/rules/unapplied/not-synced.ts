import { isHook, isSkipped } from "../../../model/argocd/hooks.ts";
import type { Rule } from "../../analysis/rule.ts";
import { allNamed, command } from "../../analysis/words.ts";

export const notSynced: Rule = {
  id: "not-synced",
  severity: "warning",
  summary: "An automated Application is left out of sync",
  reason:
    "Argo CD syncs a revision and source once. A later change to the destination or the policy, or a deleted object, waits for self-heal or the next commit.",
  fix: "Sync it by hand after the merge, or turn on `selfHeal`.",
  *check({ merge, application, head, after, changes, isOutsideGeneratePaths }) {
    if (merge.trace.idle?.why === "skip-reconcile" && changes.length > 0) {
      yield {
        key: "skip-reconcile",
        title: "The change is not synced",
        message: "The Application has `argocd.argoproj.io/skip-reconcile`, so Argo CD does not look at it at all.",
        fix: "Remove that annotation when the change should be deployed.",
      };
    }
    if (isOutsideGeneratePaths) return;
    if (merge.trace.idle?.why !== "already-attempted" || !merge.isUnobstructed) return;
    const missing = head.targets.filter(
      ({ key, annotations }) => !isHook(annotations) && !isSkipped(annotations) && !after.get(key),
    );
    if (merge.operation && !missing.length) return;
    yield {
      resource: missing[0],
      title: "The change is not synced",
      message: `Argo CD has synced this revision and source before, and does not sync them a second time${missing.length ? `, and ${allNamed(missing)} stays missing` : ""}.`,
      commands: [command("argocd", "app", "sync", application.metadata.name)],
    };
  },
};
