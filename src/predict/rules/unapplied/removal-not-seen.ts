import { isHook } from "../../../model/argocd/hooks.ts";
import { at, equal } from "../../../model/json.ts";
import { list } from "../../../model/prose.ts";
import type { Rule } from "../../analysis/rule.ts";
import { field, named } from "../../analysis/words.ts";

export const removalNotSeen: Rule = {
  id: "removal-not-seen",
  severity: "warning",
  summary: "A removed field stays in the cluster",
  reason:
    "Argo CD notices a removed field only through its record of the last apply, which `Replace=true` does not keep. A key that leaves a Secret's `stringData` stays in its `data`, and `serviceAccountName` comes back from its deprecated twin.",
  fix: "Remove it in the cluster too, or sync the resource once with `Replace=true`.",
  *check({ changes, after, merge, input }) {
    if (!merge.isUnobstructed || !input.head || (merge.trace.idle && !merge.operation)) return;
    for (const { after: resource, old, now, paths } of changes) {
      const live = resource && !isHook(resource.annotations) ? after.get(resource.key) : undefined;
      const dropsAccount = paths.some((path) => path.at(-1) === "serviceAccountName");
      if (!resource || !live || !(resource.is("/Secret") || dropsAccount || live.written?.method === "replace"))
        continue;
      const kept = paths.filter(
        (path) => at(now, ...path) === undefined && equal(at(live.stored.object, ...path), at(old, ...path)),
      );
      if (!kept.length || (live.written?.manifest.isSameTextAs(resource) && live.written.method === "replace"))
        continue;
      yield {
        resource,
        title: `A removal from ${named(resource)} is not applied`,
        message: `${list(kept.map((path) => field(resource, path)))} is gone from Git, but stays in ${named(resource)}.`,
      };
    }
  },
};
