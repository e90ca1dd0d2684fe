import { code } from "../../../model/prose.ts";
import { command } from "../../review/words.ts";
import type { Rule } from "../rule.ts";

export const syncParentFirst: Rule = {
  id: "sync-parent-first",
  severity: "note",
  summary: "The change reaches an Application only through its parent",
  reason:
    "An Application's spec is a resource of its parent. Until someone syncs the parent, the child renders as before.",
  fix: "Sync the parent first.",
  *check({ merge: { trace, operation }, changes, input }) {
    const isSpecChanged = JSON.stringify(input.base?.object) !== JSON.stringify(input.head?.object);
    if (!trace.awaitsParent || !isSpecChanged || !(operation || changes.length)) return;
    const parent = code(trace.awaitsParent);
    yield {
      title: `Sync ${parent} first`,
      message: `This change comes through the Application's spec, which ${parent} deploys. Nothing of it shows here until someone syncs that.`,
      fix: "",
      commands: [command("argocd", "app", "sync", trace.awaitsParent)],
    };
  },
};
