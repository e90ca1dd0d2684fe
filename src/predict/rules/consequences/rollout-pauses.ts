import { at, equal } from "../../../model/json.ts";
import { list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { command, named } from "../../analysis/words.ts";
import { ROLLOUT } from "../../cluster/api/kind-names.ts";
import { promotionPoints } from "../../cluster/operators/argo-rollouts.ts";

export const rolloutPauses: Rule = {
  id: "rollout-pauses",
  severity: "note",
  summary: "A Rollout's update stops until someone promotes it",
  reason: "The sync succeeds once the Rollout is applied. The new version takes all traffic only after each promotion.",
  fix: "Promote it when the new version looks right.",
  *check({ merge, before }) {
    for (const { manifest: resource, action } of merge.done) {
      if (action !== "update" || !resource.is(ROLLOUT)) continue;
      const points = promotionPoints(resource);
      if (
        !points.length ||
        equal(at(before.get(resource.key)?.stored.object, "spec", "template"), at(resource.object, "spec", "template"))
      )
        continue;
      yield {
        resource,
        title: `${named(resource)} waits for a promotion`,
        message: `Its update pauses ${list(points, 5)}.`,
        commands: [command("kubectl", "argo", "rollouts", "-n", resource.ref.namespace, "promote", resource.ref.name)],
      };
    }
  },
};
