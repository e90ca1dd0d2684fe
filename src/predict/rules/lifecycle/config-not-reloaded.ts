import { restartItem } from "../../../model/checklist.ts";
import { at, equal, stringAt } from "../../../model/json.ts";
import type { Rule } from "../../analysis/rule.ts";
import { named } from "../../analysis/words.ts";
import { JOB } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { operators } from "../../cluster/operators/index.ts";
import { runsPods } from "../../cluster/registry.ts";
import type { ClusterState, LiveObject } from "../../cluster/state/cluster.ts";
import type { Change } from "../../diff/changes.ts";
import { changedKeys, readsAny } from "./configuration.ts";

function restarts({ stored, uid }: LiveObject, before: ClusterState, configuration: Manifest): boolean {
  const old = before.get(stored.key);
  return (
    old?.uid !== uid ||
    !equal(at(old.stored.object, "spec", "template"), at(stored.object, "spec", "template")) ||
    operators.some(({ reloads }) => reloads?.(stored, configuration))
  );
}

/** A key that only goes, or a file whose comments alone change, leaves nothing for a pod to miss. */
function setsAnew({ old, now }: Change, key: string): boolean {
  const [before, after] = [old, now].map((object) =>
    stringAt(object, "data", key)
      ?.replace(/^[ \t]*((#|\/\/).*)?\r?\n|[ \t]#\s.*$/gm, "")
      .replace(/[ \t]+$/gm, ""),
  );
  return after !== undefined && after !== before;
}

export const configNotReloaded: Rule = {
  id: "config-not-reloaded",
  severity: "warning",
  summary: "A workload reads a changed ConfigMap or Secret, and does not restart",
  reason:
    "Variables and `subPath` mounts keep their old values until the pod restarts. Mounted files change in place, if the program reads them again. It warns where the new values reach no pod at all.",
  fix: "Restart it after the sync, or put a checksum of the configuration in a pod annotation.",
  *check(context) {
    const { before, users, changes, merge } = context;
    const written = new Set(merge.done.map(({ manifest }) => manifest.key));
    for (const change of changes) {
      const keys = changedKeys(context, change);
      if (!keys.length || !written.has(change.manifest.key)) continue;
      const workloads = users
        .objectsNaming(change.manifest.ref)
        .filter(({ stored }) => !stored.is(JOB) && runsPods(stored));
      const readers = workloads.flatMap((live) => {
        const reads = readsAny(live.stored, change.manifest, keys);
        return reads.length ? { live, isMounted: reads.every(({ via }) => via === "volume"), reads } : [];
      });
      const stale = readers.filter(({ live }) => !restarts(live, before, change.manifest));
      const reachesNone =
        stale.length === readers.length &&
        stale.every(({ reads }) => reads.every(({ via }) => via !== "volume")) &&
        keys.some((key) => setsAnew(change, key));
      for (const { live, isMounted } of stale) {
        const resource = live.stored;
        yield {
          resource,
          key: change.manifest.key,
          ...(isMounted
            ? { commands: [restartItem(resource.ref).command] }
            : { checklist: [restartItem(resource.ref)] }),
          severity: reachesNone ? "warning" : "note",
          title: reachesNone
            ? `The change to ${named(change.manifest)} reaches no running pod`
            : `${named(resource)} does not restart`,
          message: `${reachesNone ? `${named(resource)} reads it, and does not restart` : `It reads ${named(change.manifest)}, which changes`}. Its pods ${isMounted ? "get the new files, and must read them again" : "keep the old values"}.`,
        };
      }
    }
  },
};
