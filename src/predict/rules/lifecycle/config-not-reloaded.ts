import { restartItem } from "../../../model/checklist.ts";
import { at, equal } from "../../../model/json.ts";
import { Memo } from "../../../util/memo.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { JOB } from "../../cluster/api/kind-names.ts";
import { operators } from "../../cluster/operators/index.ts";
import { runsPods } from "../../cluster/registry.ts";
import type { LiveObject } from "../../cluster/state/cluster.ts";
import { changedKeys, readsAny } from "./configuration.ts";

export const configNotReloaded: Rule = {
  id: "config-not-reloaded",
  severity: "note",
  summary: "A workload reads a changed ConfigMap or Secret, and does not restart",
  reason:
    "Variables and `subPath` mounts keep their old values until the pod restarts. Mounted files change in place, if the program reads them again.",
  fix: "Restart it after the sync, or put a checksum of the configuration in a pod annotation.",
  *check(context) {
    const { before, after, changes, merge } = context;
    const written = new Set(merge.done.map(({ manifest }) => manifest.key));
    const workloads = new Memo<LiveObject[]>();
    const workloadsIn = (namespace: string): LiveObject[] =>
      workloads.get(namespace, () =>
        after.inNamespace(namespace).filter(({ stored }) => !stored.is(JOB) && runsPods(stored)),
      );
    for (const change of changes) {
      const keys = changedKeys(context, change);
      if (!keys.length || !written.has(change.manifest.key)) continue;
      for (const { stored: resource, uid } of workloadsIn(change.manifest.ref.namespace)) {
        const reads = readsAny(resource, change.manifest, keys);
        const old = before.get(resource.key);
        if (
          !reads.length ||
          old?.uid !== uid ||
          !equal(at(old.stored.object, "spec", "template"), at(resource.object, "spec", "template"))
        )
          continue;
        if (operators.some(({ reloads }) => reloads?.(resource, change.manifest))) continue;
        const isMounted = reads.every(({ via }) => via === "volume");
        yield {
          resource,
          key: change.manifest.key,
          title: `${named(resource)} does not restart`,
          message: `It reads ${named(change.manifest)}, which changes. Its pods ${isMounted ? "get the new files, and must read them again" : "keep the old values"}.`,
          ...(isMounted
            ? { commands: [restartItem(resource.ref).command] }
            : { checklist: [restartItem(resource.ref)] }),
        };
      }
    }
  },
};
