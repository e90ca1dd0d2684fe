import { brokenLinks } from "../../analysis/broken-links.ts";
import type { Rule } from "../../analysis/rule.ts";
import { isWhollyRendered } from "../../analysis/rule-context.ts";
import { describeLink, isStopped } from "./link.ts";

export const halfApplied: Rule = {
  id: "half-applied",
  severity: "warning",
  traits: ["outage"],
  summary: "The sync stops halfway, and leaves something broken",
  reason:
    "Argo CD does not roll back. What it applied before the failure stays, though the rest of the change never comes.",
  fix: "Fix the error that stops the sync before you merge. A retry of the sync does not repair this.",
  *check(context) {
    const { merge, links } = context;
    if (!isStopped(merge) || !isWhollyRendered(context)) return;
    for (const link of brokenLinks(merge, links.before, links.after).filter(({ formerly }) => formerly.length)) {
      const observation = describeLink(context, link, "Where the sync stops");
      yield { ...observation, message: `${observation.message} It stays broken until someone reverts the change.` };
    }
  },
};
