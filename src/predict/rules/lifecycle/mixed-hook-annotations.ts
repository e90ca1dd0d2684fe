import {
  DELETE_POLICY,
  HELM_DELETE_POLICY,
  HELM_HOOK,
  HELM_WEIGHT,
  HOOK,
  SYNC_WAVE,
  syncPhases,
  waveOf,
} from "../../../model/argocd/hooks.ts";
import { introducing, type Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";

function conflictOf({ annotations }: Manifest): string | undefined {
  const helmPhases = HELM_HOOK in annotations ? syncPhases({ [HELM_HOOK]: annotations[HELM_HOOK] ?? "" }) : undefined;
  if (HOOK in annotations && helmPhases && helmPhases.join() !== syncPhases(annotations).join())
    return `\`${HOOK}\` wins over \`${HELM_HOOK}\``;
  if (
    SYNC_WAVE in annotations &&
    HELM_WEIGHT in annotations &&
    Number(annotations[HELM_WEIGHT]) !== waveOf(annotations)
  )
    return `\`${SYNC_WAVE}\` wins over \`${HELM_WEIGHT}\``;
  return DELETE_POLICY in annotations && HELM_DELETE_POLICY in annotations ? "both delete policies apply" : undefined;
}

export const mixedHookAnnotations: Rule = {
  id: "mixed-hook-annotations",
  severity: "note",
  summary: "A resource has Helm and Argo CD hook annotations that disagree",
  reason: "Argo CD's phase and wave override Helm's, on that resource alone. Delete policies add up.",
  fix: "Keep either the `helm.sh/hook` annotations or the `argocd.argoproj.io/hook` ones, and remove the others.",
  *check(context) {
    for (const resource of introducing(context, (manifest) => conflictOf(manifest) !== undefined)) {
      yield {
        resource,
        title: "Helm and Argo CD annotations are mixed",
        message: `On ${named(resource)}, ${conflictOf(resource)}.`,
        cause: conflictOf(resource),
      };
    }
  },
};
