import { waveOf } from "../../../model/argocd/hooks.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import { groupKind, refKey } from "../../../model/kube/ref.ts";
import { code } from "../../../model/prose.ts";
import type { Cure } from "../../analysis/cure.ts";
import { inWave, withOptions } from "../../analysis/cure.ts";
import { obstacles, type Rule, SEVERITY_OF } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { named } from "../../analysis/words.ts";
import { CRD } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { consequenceOf } from "./refusal.ts";

/** Argo CD itself puts a CRD before its objects, but not the object from which an operator makes the CRD. */
function curesFor({ head }: RuleContext, resource: Manifest, maker: Ref): Cure[] {
  const own = head.targets.find(({ key }) => key === refKey(maker));
  if (!own) return [];
  const wave = waveOf(own.annotations) + 1;
  const steps = [inWave(resource, wave), withOptions(resource, "SkipDryRunOnMissingResource=true")];
  return [{ summary: `Put ${named(resource)} in wave ${wave}, and skip its dry run.`, steps }];
}

export const missingCrd: Rule = {
  id: "missing-crd",
  severity: "error",
  summary: "A custom resource's CRD is not there when the sync needs it",
  reason: "A sync fails before its first write when a kind is unknown, unless the same Application brings the CRD.",
  fix: "Sync the CRD first, or move it into this Application.",
  *check(context) {
    for (const { resource, unserved, certainty } of obstacles(context, "unserved")) {
      if (unserved.why !== "crd-missing" && unserved.why !== "no-such-version") continue;
      const isMissing = unserved.why === "crd-missing";
      const maker = isMissing && groupKind(unserved.crd) !== CRD ? named({ ref: unserved.crd }) : undefined;
      const afterMaker =
        maker &&
        `Merge ${maker} first. Or give ${named(resource)} a later wave and \`argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true\`.`;
      const problem = isMissing
        ? `needs ${maker ? `the CRD that is made from ${maker}` : `the CRD ${code(unserved.crd.name)}`}, which is not in the cluster by then`
        : `uses ${code(resource.apiVersion)}, which its CRD does not serve`;
      yield {
        resource,
        severity: SEVERITY_OF[certainty],
        title: `The cluster does not know the kind of ${named(resource)}`,
        message: `${named(resource)} ${problem}, ${consequenceOf(context, certainty)}.`,
        fix: isMissing
          ? afterMaker
          : "Use a version that the CRD serves. A new version must be synced before its first object.",
        cures: isMissing ? curesFor(context, resource, unserved.crd) : undefined,
        cause: `${resource.apiVersion} ${resource.ref.kind}`,
      };
    }
  },
};
