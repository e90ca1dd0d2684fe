import { isHook } from "../../../model/argocd/hooks.ts";
import { code, list } from "../../../model/prose.ts";
import { CRD } from "../../cluster/kinds.ts";
import { named } from "../../review/words.ts";
import { obstacles, type Rule } from "../rule.ts";

export const sharedResource: Rule = {
  id: "shared-resource",
  severity: "error",
  summary: "Two Applications declare one object",
  reason:
    "The last to sync owns it, and the other is then out of sync. With `FailOnSharedResource=true` the sync fails.",
  fix: "Declare it in one Application only.",
  *check(review) {
    const { after, catalog, changes, id, merge } = review;
    const nameOf = (other: string): string => code(catalog.application(other)?.name ?? other);
    const refused = obstacles(review, "shared");
    for (const { resource, owner } of refused) {
      const message = `${named(resource)} belongs to ${nameOf(owner)}, and this Application has \`FailOnSharedResource=true\`, so the sync fails.`;
      yield { resource, title: `${named(resource)} belongs to another Application`, message };
    }
    for (const { manifest: resource, before } of changes) {
      if (
        before ||
        resource.is(CRD) ||
        isHook(resource.annotations) ||
        refused.some((obstacle) => obstacle.resource.key === resource.key)
      )
        continue;
      const rivals = after.facts
        .declarersOf(resource)
        .filter((other) => other !== id && merge.after.applications.get(other)?.version);
      if (!rivals.length) continue;
      yield {
        resource,
        severity: "warning",
        title: `${named(resource)} has two owners`,
        message: `${list(rivals.map(nameOf))} declares ${named(resource)} too. Each sync takes it from the other, and deleting either Application may delete it.`,
      };
    }
  },
};
