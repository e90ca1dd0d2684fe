import { labelsOf } from "../../../model/kube/labels.ts";
import { capitalized } from "../../../model/prose.ts";
import { objectionKey, objectorOf, quoted } from "../../analysis/objections.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { isSameObjection } from "../../cluster/admission/pod-trial.ts";
import { warningsIn } from "../../cluster/admission/step.ts";
import { namespaceRef } from "../../cluster/state/facts.ts";
import { oldRefusals } from "../../cluster/write.ts";

export const policyWarns: Rule = {
  id: "policy-warns",
  severity: "warning",
  summary: "A policy that only audits or warns objects to a manifest",
  reason: "The sync goes through, and would fail once the policy is enforced.",
  fix: "Change the manifest as the policy's message asks.",
  *check({ changes, after }) {
    for (const { after: resource } of changes) {
      const warnings = (resource && after.get(resource.key)?.warnings) ?? [];
      if (!resource || !warnings.length) continue;
      const old = warningsIn(oldRefusals(after, resource.key));
      // Pod Security also warns of the level that it enforces, which `pod-refused` reports.
      const enforced = labelsOf(after.get(namespaceRef(resource.ref.namespace))?.stored.object)[
        "pod-security.kubernetes.io/enforce"
      ];
      for (const objection of warnings) {
        if (old.some((other) => isSameObjection(objection, other)) || objection.policy?.startsWith(`${enforced}:`))
          continue;
        yield {
          resource,
          field: objection.field,
          key: objectionKey(objection),
          title: `${capitalized(objectorOf(objection))} warns of ${named(resource)}`,
          message: `${named(resource)} is admitted, as the policy is not enforced. ${quoted(objection)}`,
          cause: objectionKey(objection),
        };
      }
    }
  },
};
