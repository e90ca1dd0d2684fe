import { type JsonObject, listAt, numberAt, stringAt } from "../../../model/json.ts";
import { isDestructive } from "../../analysis/losses.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { STATEFUL_SET } from "../../cluster/api/kind-names.ts";

export const claimsDeletedWithPods: Rule = {
  id: "claims-deleted-with-pods",
  severity: "warning",
  summary: "A StatefulSet's retention policy deletes its claims",
  reason:
    "With `persistentVolumeClaimRetentionPolicy` set to `Delete`, claims that Git never listed go when the StatefulSet is deleted or scaled down.",
  fix: "Set the policy to `Retain` in an earlier change, or take a backup.",
  *check({ merge, before, after }) {
    for (const effect of merge.effects) {
      const resource = effect.manifest;
      const [old, now] = [before, after].map((cluster) =>
        resource.is(STATEFUL_SET) ? cluster.get(resource.key)?.stored.object : undefined,
      );
      if (!listAt(old, "spec", "volumeClaimTemplates").length) continue;
      const deletes = (object: JsonObject | undefined, when: string): boolean =>
        stringAt(object, "spec", "persistentVolumeClaimRetentionPolicy", when) === "Delete";
      const shrinks = (numberAt(now, "spec", "replicas") ?? 1) < (numberAt(old, "spec", "replicas") ?? 1);
      if (isDestructive(effect) ? !deletes(old, "whenDeleted") : !(shrinks && deletes(now, "whenScaled"))) continue;
      yield {
        resource,
        title: `The claims of ${named(resource)} are deleted with its pods`,
        message: `${named(resource)} is ${isDestructive(effect) ? "deleted" : "scaled down"}, and its retention policy deletes the claims of the pods that go.`,
      };
    }
  },
};
