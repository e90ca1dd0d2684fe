import { syncItem } from "../../../model/checklist.ts";
import { code } from "../../../model/prose.ts";
import { rootToSync } from "../../analysis/root.ts";
import type { Rule } from "../../analysis/rule.ts";

export const syncParentFirst: Rule = {
  id: "sync-parent-first",
  severity: "note",
  summary: "The change reaches an Application only through its parent",
  reason:
    "An Application's spec is a resource of its parent. Until someone syncs the parent, the child renders as before.",
  fix: "Sync the root, and then the Application.",
  *check(context) {
    const root = rootToSync(context);
    if (!root || !(context.merge.operation || context.changes.length)) return;
    yield {
      title: `Sync the root ${code(root.name)} first`,
      message: "It holds the Application's spec, which changes. Until it is synced, the Application keeps the old one.",
      checklist: [
        root.isApplication
          ? syncItem(root.name, "sync-root")
          : { action: "sync-root", text: `Apply the chart ${code(root.name)}, which nothing in Git deploys.` },
      ],
    };
  },
};
