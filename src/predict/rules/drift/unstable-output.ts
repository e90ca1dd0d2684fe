import { isHook, syncPhases } from "../../../model/argocd/hooks.ts";
import { hasSyncOption } from "../../../model/argocd/options.ts";
import { podSpecOf } from "../../../model/kube/pods.ts";
import { toPointer } from "../../../model/path.ts";
import { list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { field, named } from "../../analysis/words.ts";
import { unstablePaths } from "../../diff/noise.ts";
import { ignoreSnippet, isIgnored } from "./ignore-rule.ts";

export const unstableOutput: Rule = {
  id: "unstable-output",
  severity: "warning",
  summary: "A value is different on every render",
  reason:
    "Argo CD runs `helm template` afresh for each commit, where `lookup` finds nothing, so a random password or certificate rotates on every sync.",
  fix: "Set the value yourself, such as through the chart's `existingSecret`. Or have Argo CD keep the first one, with `ignoreDifferences` and `RespectIgnoreDifferences=true`.",
  *check(context) {
    const { renders, head, application } = context;
    if (renders.head?.status !== "rendered" || !renders.head.unstable.length) return;
    const isRespected = hasSyncOption(application, "RespectIgnoreDifferences=true");
    for (const resource of head.targets.filter(({ annotations }) => syncPhases(annotations).length)) {
      const paths = unstablePaths(renders.head, resource).filter(
        (path) => !(isRespected && isIgnored(context, resource, path)),
      );
      if (!paths.length || (isHook(resource.annotations) && podSpecOf(resource.object))) continue;
      const isOld = renders.base?.status === "rendered" && unstablePaths(renders.base, resource).length >= paths.length;
      yield {
        resource,
        severity: isOld ? "note" : "warning",
        title: `${named(resource)} changes on every sync`,
        message: `${list(paths.map((path) => field(resource, path)))} is different on every render, so each sync gives it a new value. It is left out of the diff.`,
        snippet: ignoreSnippet(resource, { jsonPointers: paths.map(toPointer) }),
      };
    }
  },
};
