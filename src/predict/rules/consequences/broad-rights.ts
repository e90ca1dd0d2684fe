import { refKey } from "../../../model/kube/ref.ts";
import type { Power } from "../../analysis/rights.ts";
import { grantsIn, RBAC } from "../../analysis/rights.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";

const WORDS: Readonly<Record<Power, string>> = {
  "cluster-admin": "rights that amount to cluster-admin",
  "all-secrets": "the right to read every Secret",
};

export const broadRights: Rule = {
  id: "broad-rights",
  severity: "warning",
  summary: "Someone gains cluster-admin, or can read every Secret",
  reason: "It takes one line in a binding or a role, and is easily missed in a long diff.",
  fix: "If it is not needed in every namespace, use a RoleBinding or a narrower role.",
  *check({ changes, before, after }) {
    const changed = new Map(
      changes.flatMap((change) => (change.after?.ref.group === RBAC ? [[change.after.key, change.after]] : [])),
    );
    if (!changed.size) return;
    const old = grantsIn(before);
    for (const { subject, power, binding, role } of grantsIn(after)) {
      const resource = changed.get(binding.key) ?? changed.get(refKey(role));
      if (
        !resource ||
        old.some((grant) => grant.subject === subject && (grant.power === power || grant.power === "cluster-admin"))
      )
        continue;
      yield {
        resource,
        key: `${subject} ${power}`,
        title: `${subject} gains ${WORDS[power]}`,
        message: `${named(binding)} gives it ${named({ ref: role })} in every namespace.`,
      };
    }
  },
};
