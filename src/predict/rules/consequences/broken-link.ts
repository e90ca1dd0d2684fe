import { brokenLinks } from "../../analysis/broken-links.ts";
import { linksOf } from "../../analysis/links.ts";
import type { Rule } from "../../analysis/rule.ts";
import { isWhollyRendered } from "../../analysis/rule-context.ts";
import { describeLink, isStopped } from "./link.ts";

export const brokenLink: Rule = {
  id: "broken-link",
  severity: "warning",
  summary: "After the sync or its revert, one object no longer finds another",
  reason:
    "Nothing refuses a selector that matches no pod, or a route to a missing Service or port. The sync succeeds, and the traffic, the scaling or the scraping stops.",
  fix: "Change both ends in the same pull request, or remove the object that points nowhere.",
  *check(context) {
    const { merge, revert, before, after, reverted } = context;
    if (isStopped(merge) || !isWhollyRendered(context)) return;
    const broken = brokenLinks(merge, before, after);
    for (const link of broken) {
      // `pruned-still-used` has an Ingress whose Service is deleted.
      const { from, target, formerly } = link;
      const isPruned =
        from.ref.kind === "Ingress" &&
        target.type === "object" &&
        formerly.some(({ key, ref }) => ref.name === target.ref.name && !after.get(key));
      if (!isPruned) yield describeLink(context, link, "After the sync");
    }
    for (const link of brokenLinks(revert, after, reverted)) {
      const original = before.get(link.from.key)?.stored;
      const heldOriginally =
        original && linksOf(before, original).some(({ field, state }) => field === link.field && state === "holds");
      if (!heldOriginally || !link.formerly.length) continue;
      yield {
        ...describeLink(context, link, "After a revert"),
        key: "revert",
        side: "revert",
        fix: "If this change goes wrong, fix it with a new change: a plain revert would break this link.",
      };
    }
  },
};
