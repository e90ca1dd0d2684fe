import { referencesOf } from "../../../model/kube/references.ts";
import type { BrokenLink } from "../../analysis/broken-links.ts";
import { brokenHookLinks, brokenLinks } from "../../analysis/broken-links.ts";
import type { Rule } from "../../analysis/rule.ts";
import { isWhollyRendered } from "../../analysis/rule-context.ts";
import type { ClusterState } from "../../cluster/state/cluster.ts";
import { describeLink, isStopped } from "./link.ts";

/** Whether `pruned-still-used` reports it instead: an Ingress or a database's client whose Service is deleted. */
function isToldAsPruned({ from, target, formerly }: BrokenLink, after: ClusterState): boolean {
  if (target.type !== "object" || target.ref.kind !== "Service") return false;
  const { name } = target.ref;
  const isDeleted = formerly.some(({ key, ref }) => (ref.name === name || ref.kind !== "Service") && !after.get(key));
  const isClient = referencesOf(from.object).some((one) => one.via === "host" && one.name === name);
  return isDeleted && (from.ref.kind === "Ingress" || isClient);
}

export const brokenLink: Rule = {
  id: "broken-link",
  severity: "warning",
  needsNeighbours: true,
  summary: "After the sync or its revert, a name or a selector leads nowhere",
  reason:
    "Nothing refuses a selector that matches no pod, an address of a missing Service or port, or a store that leaves the namespace out. The sync succeeds, and what depends on it stops.",
  fix: "Change both ends in the same pull request, or remove the object that points nowhere.",
  *check(context) {
    const { merge, revert, before, after, changes, links } = context;
    if (isStopped(merge) || !isWhollyRendered(context)) return;
    const ofHooks = merge.operation ? brokenHookLinks(changes, links.before, links.after) : [];
    for (const link of [...brokenLinks(merge, links.before, links.after), ...ofHooks])
      if (!isToldAsPruned(link, after)) yield describeLink(context, link, "After the sync");
    for (const link of brokenLinks(revert, links.after, links.reverted)) {
      const original = before.get(link.from.key)?.stored;
      const heldOriginally =
        original && links.before.from(original).some(({ field, state }) => field === link.field && state === "holds");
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
