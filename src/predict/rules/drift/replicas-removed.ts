import type { Application } from "../../../model/argocd/application.ts";
import { hasSyncOption } from "../../../model/argocd/options.ts";
import { at, numberAt } from "../../../model/json.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { methodOf } from "../../argocd/method.ts";
import { runsPods } from "../../cluster/registry.ts";
import { ignoreSnippet, isIgnored, scalerOf } from "./ignore-rule.ts";

export const replicasRemoved: Rule = {
  id: "replicas-removed",
  severity: "warning",
  summary: "Removing `replicas` drops a workload to one pod",
  reason:
    "An apply removes the field that it set before, and the API server defaults it to 1. The autoscaler then has to scale it up again.",
  fix: "First merge and apply an ignore rule for `replicas` with `RespectIgnoreDifferences=true`, in a change of its own. In the same change, it may reach the Application too late.",
  *check(context) {
    const { changes, after, application, merge, input } = context;
    for (const { after: resource, old, now } of changes) {
      if (
        !resource ||
        numberAt(old, "spec", "replicas") === undefined ||
        at(now, "spec", "replicas") !== undefined ||
        !runsPods(resource)
      )
        continue;
      const scaler = scalerOf(resource, after.facts.declaredIn(resource.ref.namespace));
      const keeps = (spec: Application): boolean =>
        isIgnored({ ...context, application: spec }, resource, ["spec", "replicas"]) &&
        hasSyncOption(spec, "RespectIgnoreDifferences=true");
      const isKept = keeps(application) && keeps(input.base?.object ?? application);
      if (!scaler || isKept || merge.trigger === "none") continue;
      const isServerSide = methodOf(context, resource) === "server";
      yield {
        resource,
        title: `${named(resource)} drops to one replica`,
        message: `Removing \`replicas\` resets it to 1, once, until ${named(scaler)} scales it up again${isServerSide ? ". Under server-side apply that is so only if the autoscaler has never changed it" : ""}.`,
        checklist: [{ action: "prepare", text: `Merge and apply the ignore rule for ${named(resource)} on its own.` }],
        snippet: ignoreSnippet(resource, { jsonPointers: ["/spec/replicas"] }),
      };
    }
  },
};
