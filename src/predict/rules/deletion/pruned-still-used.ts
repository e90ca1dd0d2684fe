import type { Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { backendsOf, needsFrom } from "../../analysis/users.ts";
import { allNamed, named } from "../../analysis/words.ts";
import { INGRESS } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { presenceOf } from "../../cluster/state/presence.ts";

function uses(user: Manifest, gone: Manifest, context: RuleContext): boolean {
  if (user.is(INGRESS) && gone.is("/Service")) return backendsOf(user).includes(gone.ref.name);
  const { after } = context;
  return needsFrom(after, user, gone).some(({ target, key }) => presenceOf(after, target, key) !== "present");
}

export const prunedStillUsed: Rule = {
  id: "pruned-still-used",
  severity: "warning",
  summary: "Something that is still in use is deleted",
  reason: "The sync succeeds. A Service is missed at once, and anything else when the next pod starts.",
  fix: "Keep the resource, or remove every reference to it in the same change.",
  *check(context) {
    const { merge, after, before } = context;
    const edited = context.changes.filter(
      ({ old, now, manifest }) => old && now && ["/Secret", "/ConfigMap"].some((kind) => manifest.is(kind)),
    );
    const gone = [
      ...merge.done.filter(({ action }) => action === "delete").map(({ manifest }) => manifest),
      ...edited.flatMap(({ before }) => before ?? []),
    ];
    for (const resource of gone.filter(({ ref }) => ref.namespace)) {
      const users = context.users.possibleUsersOf(resource).filter((user) => uses(user, resource, context));
      if (!users.length || merge.outcome === "hangs") continue;
      const what =
        before.get(resource.key) && after.get(resource.key) && !after.get(resource.key)?.terminating
          ? `A key of ${named(resource)}`
          : named(resource);
      yield {
        resource,
        title: `${what} is deleted while in use`,
        message: `${what} is deleted, and ${allNamed(users)} still uses it. ${resource.is("/Service") ? "Its clients lose it at once." : "What runs now carries on; the next pod to start fails."}`,
      };
    }
  },
};
