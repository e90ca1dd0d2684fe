import { at, listAt, stringAt } from "../../../model/json.ts";
import type { Rule } from "../../analysis/rule.ts";
import { allNamed, named } from "../../analysis/words.ts";
import { CLAIM, DEPLOYMENT } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { claimsOf } from "../../cluster/state/storage.ts";

function claimsAtRisk(workload: Manifest, all: Manifest[]): Manifest[] {
  if (!workload.is(DEPLOYMENT) || stringAt(workload.object, "spec", "strategy", "type") === "Recreate") return [];
  if (/^0%?$/.test(String(at(workload.object, "spec", "strategy", "rollingUpdate", "maxSurge")))) return [];
  const names = claimsOf(workload);
  const isExclusive = (claim: Manifest): boolean =>
    listAt(claim.object, "spec", "accessModes").every((mode) => String(mode).startsWith("ReadWriteOnce"));
  return all.filter(
    (claim) =>
      claim.is(CLAIM) &&
      claim.ref.namespace === workload.ref.namespace &&
      names.includes(claim.ref.name) &&
      isExclusive(claim),
  );
}

export const rollingUpdateSingleNodeClaim: Rule = {
  id: "rolling-update-single-node-claim",
  severity: "warning",
  summary: "A Deployment rolls while it holds a ReadWriteOnce claim",
  reason:
    "The new pod starts before the old one stops. On another node it cannot attach the volume, and the rollout stalls.",
  fix: "Set `strategy.type: Recreate`, or use a StatefulSet.",
  *check({ changes, base, head }) {
    const hadIt = base.targets.some(
      (workload) => changes.some(({ before }) => before === workload) && claimsAtRisk(workload, base.targets).length,
    );
    if (hadIt) return;
    for (const { after: resource } of changes) {
      const claims = resource ? claimsAtRisk(resource, head.targets) : [];
      if (!resource || !claims.length) continue;
      yield {
        resource,
        title: `Updates of ${named(resource)} may stall`,
        message: `It uses a rolling update, and ${allNamed(claims)} is ReadWriteOnce. A new pod on another node cannot attach it while the old one runs.`,
      };
    }
  },
};
