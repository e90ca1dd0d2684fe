import { automationOf, hasSyncOption } from "../../../model/argocd/options.ts";
import { at } from "../../../model/json.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { kindOf, runsPods } from "../../cluster/registry.ts";
import { ignoreSnippet, isIgnored, scalerOf } from "./ignore-rule.ts";

const REPLICAS = ["spec", "replicas"];

export const replicasBesideAutoscaler: Rule = {
  id: "replicas-beside-autoscaler",
  severity: "warning",
  summary: "Git sets `replicas` on a workload that an autoscaler scales",
  reason:
    "The Application is out of sync whenever the autoscaler acts, and each sync or self-heal scales the workload back. Server-side diff does not change that.",
  fix: "Remove `replicas` from the manifest, or leave the field to the cluster in the Application's spec.",
  *check(context) {
    const { application, base, head, changes, after } = context;
    const isRespected = hasSyncOption(application, "RespectIgnoreDifferences=true");
    const hasScalerChange = changes.some(({ manifest }) => kindOf(manifest.ref).autoscales);
    for (const resource of hasScalerChange ? head.targets : changes.flatMap((change) => change.after ?? [])) {
      const scaler =
        runsPods(resource) && at(resource.object, ...REPLICAS) !== undefined
          ? scalerOf(resource, after.facts.declaredIn(resource.ref.namespace))
          : undefined;
      if (!scaler) continue;
      const old = base.targets.find(({ key }) => key === resource.key);
      const isOld =
        old && at(old.object, ...REPLICAS) !== undefined && scalerOf(old, after.facts.baselineIn(old.ref.namespace));
      const ignored = isIgnored(context, resource, REPLICAS);
      if (ignored && isRespected) continue;
      const when =
        automationOf(application)?.selfHeal && !ignored
          ? "Self-heal undoes every scaling, back to"
          : "Each sync scales it back to";
      yield {
        resource,
        field: "spec.replicas",
        severity: isOld ? "note" : "warning",
        title: `${named(resource)} has \`replicas\` and an autoscaler`,
        message: `${named(scaler)} scales it. ${when} the ${at(resource.object, ...REPLICAS)} replicas in Git${ignored ? ", as `ignoreDifferences` alone only hides the difference" : ""}.`,
        snippet: ignoreSnippet(resource, ignored ? undefined : { jsonPointers: ["/spec/replicas"] }),
      };
    }
  },
};
