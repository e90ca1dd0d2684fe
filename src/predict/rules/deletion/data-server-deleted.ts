import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { kindOf } from "../../cluster/registry.ts";

export const dataServerDeleted: Rule = {
  id: "data-server-deleted",
  severity: "warning",
  summary: "A database or a broker is deleted, and its claims stay behind",
  reason: "By default its operator keeps the claims, so no data is lost. But whatever uses the server fails at once.",
  fix: "If the deletion is meant, first move its clients elsewhere, and afterwards delete the claims by hand.",
  *check({ merge }) {
    for (const { manifest: resource, action } of merge.effects) {
      if (action !== "delete" || merge.lossOf(resource) || !kindOf(resource.ref).keepsClaimsByDefault?.(resource))
        continue;
      yield {
        resource,
        title: `${named(resource)} is deleted`,
        message: `The sync deletes ${named(resource)}, so its servers stop. Its operator keeps the claims that hold its data.`,
        needsNoEdit: true,
      };
    }
  },
};
