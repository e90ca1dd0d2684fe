import { groupKind } from "../../../model/kube/ref.ts";
import { code } from "../../../model/prose.ts";
import { obstacles, type Rule, SEVERITY_OF } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { CRD } from "../../cluster/api/kind-names.ts";
import { consequenceOf } from "./refusal.ts";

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
        cause: `${resource.apiVersion} ${resource.ref.kind}`,
      };
    }
  },
};
