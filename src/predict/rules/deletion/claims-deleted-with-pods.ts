import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";

export const claimsDeletedWithPods: Rule = {
  id: "claims-deleted-with-pods",
  severity: "error",
  traits: ["destroys-data"],
  dependsOnPolicy: true,
  summary: "Scaling a StatefulSet down deletes claims",
  reason:
    "With `persistentVolumeClaimRetentionPolicy.whenScaled: Delete`, the claims of the pods that go are deleted too, though Git never listed them.",
  fix: "To keep the data, set `whenScaled: Retain`. If the deletion is meant, take a backup and accept the finding.",
  *check({ merge }) {
    for (const { manifest: resource, sheds } of merge.effects) {
      if (!sheds) continue;
      yield {
        resource,
        title: `The claims of ${named(resource)} are deleted with its pods`,
        message: `${named(resource)} is scaled down, and its retention policy deletes ${sheds}. A revert does not bring the data back.`,
      };
    }
  },
};
