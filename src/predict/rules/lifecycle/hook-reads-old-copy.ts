import { code, list } from "../../../model/prose.ts";
import { hookJobsIn } from "../../analysis/losses.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named, stepName } from "../../analysis/words.ts";
import { compareSteps } from "../../argocd/order.ts";
import { isCertain } from "../../argocd/trace.ts";
import { firstTaskOf } from "../waits/wait.ts";
import { changedKeys, readsAny } from "./configuration.ts";

export const hookReadsOldCopy: Rule = {
  id: "hook-reads-old-copy",
  severity: "warning",
  summary: "A hook runs before the ConfigMap or Secret that it reads is updated",
  reason: "Hooks of an earlier phase or wave see the cluster as the last sync left it.",
  fix: "Give the hook a copy of its own, as a hook in an earlier wave, or merge the configuration first.",
  *check(context) {
    const { merge, changes } = context;
    const stuck = new Set(merge.obstacles.filter(isCertain).map(({ resource }) => resource?.key));
    const hooks = hookJobsIn(merge);
    for (const change of hooks.length ? changes : []) {
      const keys = changedKeys(context, change);
      const readers = hooks.filter((hook) => readsAny(hook, change.manifest, keys).length);
      const updated = readers.length ? firstTaskOf(merge, change.manifest) : undefined;
      if (!updated) continue;
      for (const resource of readers) {
        const runs = firstTaskOf(merge, resource);
        const reads = readsAny(resource, change.manifest, keys);
        if (!runs || compareSteps(runs, updated) >= 0 || stuck.has(resource.key)) continue;
        const seen = reads.some(({ key }) => key === undefined)
          ? keys
          : keys.filter((name) => reads.some(({ key }) => key === name));
        yield {
          resource,
          key: change.manifest.key,
          cause: `${named(change.manifest)} ${seen}`,
          title: `${named(resource)} gets the old ${change.manifest.ref.kind}`,
          message: `It runs in ${stepName(runs)} and reads ${named(change.manifest)}, which is updated only in ${stepName(updated)}. It does not see the change to ${list(seen.map(code))}.`,
        };
      }
    }
  },
};
