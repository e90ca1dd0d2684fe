import { code } from "../../../model/prose.ts";
import { rootToSync } from "../../review/root.ts";
import { command } from "../../review/words.ts";
import type { Rule } from "../rule.ts";

export const syncParentFirst: Rule = {
  id: "sync-parent-first",
  severity: "note",
  summary: "The change reaches an Application only through its parent",
  reason:
    "An Application's spec is a resource of its parent. Until someone syncs the parent, the child renders as before.",
  fix: "Sync the root, and then the Application.",
  *check(review) {
    const root = rootToSync(review);
    if (!root || !(review.merge.operation || review.changes.length)) return;
    yield {
      title: `Sync the root ${code(root.name)} first`,
      message: "It holds the Application's spec, which changes. Until it is synced, the Application keeps the old one.",
      commands: root.isApplication ? [command("argocd", "app", "sync", root.name)] : undefined,
    };
  },
};
