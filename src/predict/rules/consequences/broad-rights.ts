import { at } from "../../../model/json.ts";
import { refKey } from "../../../model/kube/ref.ts";
import { code } from "../../../model/prose.ts";
import type { Power } from "../../analysis/rights.ts";
import { grantsIn, grantsToEveryone, RBAC } from "../../analysis/rights.ts";
import type { Observation, Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { named } from "../../analysis/words.ts";

const WORDS: Readonly<Record<Power, string>> = {
  "cluster-admin": "rights that amount to cluster-admin",
  "all-secrets": "the right to read every Secret",
};

function* powersGained({ changes, before, after }: RuleContext): Generator<Observation> {
  const changed = new Map(
    changes.flatMap((change) => (change.after?.ref.group === RBAC ? [[change.after.key, change.after]] : [])),
  );
  if (!changed.size) return;
  const old = grantsIn(before);
  for (const { subject, power, binding, role } of grantsIn(after)) {
    const resource = changed.get(binding.key) ?? changed.get(refKey(role));
    const had = old.some(
      (grant) => grant.subject === subject && (grant.power === power || grant.power === "cluster-admin"),
    );
    if (!resource || had) continue;
    yield {
      resource,
      key: `${subject} ${power}`,
      title: `${subject} gains ${WORDS[power]}`,
      message: `${named(binding)} gives it ${named({ ref: role })} in every namespace.`,
    };
  }
}

function* givenToEveryone({ changes, before, after }: RuleContext): Generator<Observation> {
  for (const { after: resource } of changes) {
    if (!resource) continue;
    const old = before.get(resource.key)?.stored;
    const had = old ? grantsToEveryone(before, old).map(({ group }) => group) : [];
    for (const { group, who, what } of grantsToEveryone(after, resource)) {
      if (had.includes(group)) continue;
      const displaces = at(resource.object, "priority")
        ? " By its priority, it replaces the constraint that pods get now."
        : "";
      yield {
        resource,
        key: group,
        title: `${named({ ref: what })} is given to everyone`,
        message: `${named(resource)} names ${code(group)}, which is ${who}.${displaces}`,
        fix: "Name only the service accounts or the groups that need it.",
      };
    }
  }
}

export const broadRights: Rule = {
  id: "broad-rights",
  severity: "warning",
  summary: "Someone gains cluster-admin or every Secret, or everyone gains more than a view",
  reason: "It takes one line in a binding, a role or an OpenShift constraint, and is easily missed in a long diff.",
  fix: "If it is not needed in every namespace, use a RoleBinding or a narrower role.",
  *check(context) {
    const powers = [...powersGained(context)];
    yield* powers;
    for (const one of givenToEveryone(context))
      if (powers.every(({ resource }) => resource !== one.resource)) yield one;
  },
};
