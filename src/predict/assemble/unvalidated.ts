import { syncPhases } from "../../model/argocd/hooks.ts";
import { isImageAt } from "../../model/kube/pods.ts";
import type { RuleContext } from "../analysis/rule-context.ts";

/** A changed custom resource whose CRD is not in Git. */
export interface Unvalidated {
  key: string;
  /** `group/version/Kind`. */
  type: string;
}

/** `load` reads these by its own schemas. */
const ARGO_CDS_OWN = /^argoproj\.io\/(Application|ApplicationSet|AppProject)$/;

export function unvalidatedIn({ changes, after }: RuleContext): Unvalidated[] {
  return changes.flatMap(({ after: manifest, paths }) => {
    if (!manifest || after.typeOf(manifest) || after.facts.api.whyUnserved(manifest)) return [];
    if (ARGO_CDS_OWN.test(manifest.groupKind) || !syncPhases(manifest.annotations).length) return [];
    // No CRD has a say in a label or an image.
    const isTrivial =
      paths.length > 0 && paths.every((path) => path.includes("metadata") || isImageAt(manifest.object, path));
    return isTrivial ? [] : { key: manifest.key, type: `${manifest.apiVersion}/${manifest.ref.kind}` };
  });
}
