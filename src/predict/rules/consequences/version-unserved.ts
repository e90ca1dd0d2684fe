import { code } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { CRD } from "../../cluster/api/kind-names.ts";
import { definedKind } from "../../cluster/kinds/custom-resource-definition.ts";
import { whyUnserved } from "../../cluster/state/presence.ts";

export const versionUnserved: Rule = {
  id: "version-unserved",
  severity: "warning",
  summary: "A CRD stops serving a version that manifests use",
  reason: "The objects stay, but the Application that declares them can no longer be compared or synced.",
  fix: "First move those manifests to a version that both the old and the new CRD serve.",
  *check({ changes, before, after, circle }) {
    for (const { manifest: crd } of changes.filter(
      (change) => change.manifest.is(CRD) && change.before && change.after,
    )) {
      for (const { stored: resource } of after.ofKind(definedKind(crd))) {
        const owner = circle.application(resource.tracking?.application ?? "");
        const declared = after.facts.declaredIn(resource.ref.namespace).find(({ key }) => key === resource.key);
        if (
          !owner ||
          !declared ||
          whyUnserved(after, declared)?.why !== "no-such-version" ||
          whyUnserved(before, declared)
        )
          continue;
        yield {
          resource,
          title: `${code(declared.apiVersion)} is no longer served`,
          message: `${named(resource)} in ${code(owner.name)} uses it, so every later sync of ${code(owner.name)} fails.`,
        };
      }
    }
  },
};
