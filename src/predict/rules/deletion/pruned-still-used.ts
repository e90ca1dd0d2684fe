import { code, list } from "../../../model/prose.ts";
import { unique } from "../../../util/group.ts";
import type { Observation, Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { backendsOf, type Need, needsFrom } from "../../analysis/users.ts";
import { allNamed, named } from "../../analysis/words.ts";
import { INGRESS } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { presenceOf } from "../../cluster/state/presence.ts";

const NEXT_POD_FAILS = "What runs now carries on; the next pod to start fails.";

/** What `user` got from `provider`, and no longer finds. */
function lostBy(user: Manifest, provider: Manifest, { after }: RuleContext): Need[] {
  if (user.is(INGRESS) && provider.is("/Service"))
    return backendsOf(user).includes(provider.ref.name) ? [{ target: provider.ref }] : [];
  return needsFrom(after, user, provider).filter(({ target, key }) => presenceOf(after, target, key) !== "present");
}

function describeDeletion(resource: Manifest, users: Manifest[]): Observation {
  return {
    resource,
    title: `${named(resource)} is deleted while in use`,
    message: `${named(resource)} is deleted, and ${allNamed(users)} still uses it. ${resource.is("/Service") ? "Its clients lose it at once." : NEXT_POD_FAILS}`,
  };
}

/** For a Secret or a ConfigMap that loses a key, and for a custom resource whose operator stops making something. */
function describeEdit(resource: Manifest, users: Manifest[], lost: Need[], { after }: RuleContext): Observation {
  const isKey = ({ target, key }: Need): boolean => key !== undefined && presenceOf(after, target) === "present";
  const nameOf = (need: Need): string =>
    `${isKey(need) ? `key ${code(need.key ?? "")} of ` : ""}${named({ ref: need.target })}`;
  const what = list(unique(lost.map(nameOf)));
  if (lost.every(({ target }) => target.kind === resource.ref.kind))
    return {
      resource,
      title: `A key of ${named(resource)} is deleted while in use`,
      message: `The change deletes ${what}, and ${allNamed(users)} still uses it. ${NEXT_POD_FAILS}`,
    };
  return {
    resource,
    title: `${named(resource)} stops making something that is in use`,
    message: `It no longer makes ${what}, and ${allNamed(users)} still uses it. What runs now carries on. The next pod to start fails, or gets an old copy that nothing renews.`,
  };
}

export const prunedStillUsed: Rule = {
  id: "pruned-still-used",
  severity: "warning",
  summary: "Something that is still in use is deleted, or no longer made",
  reason: "The sync succeeds. A Service is missed at once, and anything else when the next pod starts.",
  fix: "Keep it, or change every reference to it in the same pull request.",
  *check(context) {
    const { merge, after, before, changes } = context;
    if (merge.outcome === "hangs") return;
    const provides = (manifest: Manifest): boolean =>
      manifest.is("/Secret") || manifest.is("/ConfigMap") || after.facts.kinds.productsOf(manifest).length > 0;
    const providers = [
      ...merge.done.filter(({ action }) => action === "delete").map(({ manifest }) => manifest),
      ...changes.flatMap(({ before: old, after: now }) => (old && now && provides(old) ? old : [])),
    ];
    for (const resource of providers.filter(({ ref }) => ref.namespace)) {
      const losses = context.users
        .possibleUsersOf(resource)
        .flatMap((user) => lostBy(user, resource, context).map((need) => ({ user, need })));
      if (!losses.length) continue;
      const users = unique(losses.map(({ user }) => user));
      const stays = before.get(resource.key) && after.get(resource.key) && !after.get(resource.key)?.terminating;
      const lost = losses.map(({ need }) => need);
      yield stays ? describeEdit(resource, users, lost, context) : describeDeletion(resource, users);
    }
  },
};
