import { isHook } from "../../../model/argocd/hooks.ts";
import { code, list } from "../../../model/prose.ts";
import { obstacles, type Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { CRD } from "../../cluster/api/kind-names.ts";

export const sharedResource: Rule = {
  id: "shared-resource",
  severity: "error",
  summary: "Two Applications declare one object",
  reason:
    "The last to sync owns it, and the other is then out of sync. With `FailOnSharedResource=true` the sync fails.",
  fix: "Declare it in one Application only.",
  *check(context) {
    const { after, circle, changes, id, merge } = context;
    const nameOf = (other: string): string => code(circle.application(other)?.name ?? other);
    const refused = obstacles(context, "shared");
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
