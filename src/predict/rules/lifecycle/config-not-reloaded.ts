import { at, equal, objectAt } from "../../../model/json.ts";
import { JOB } from "../../cluster/kinds.ts";
import { runsPods } from "../../cluster/readiness.ts";
import type { Manifest } from "../../manifest.ts";
import { command, named } from "../../review/words.ts";
import type { Rule } from "../rule.ts";
import { changedKeys, readsAny } from "./configuration.ts";

function reloads(workload: Manifest, { ref, object }: Manifest): boolean {
  const annotations = {
    ...objectAt(workload.object, "spec", "template", "metadata", "annotations"),
    ...objectAt(workload.object, "metadata", "annotations"),
  };
  const [kind, on] = [ref.kind.toLowerCase(), (name: string): boolean => annotations[name] === "true"];
  const listed = String(annotations[`${kind}.reloader.stakater.com/reload`] ?? "")
    .split(",")
    .map((name) => name.trim());
  const isFound =
    on("reloader.stakater.com/search") &&
    at(object, "metadata", "annotations", "reloader.stakater.com/match") === "true";
  return (
    on("reloader.stakater.com/auto") || on(`${kind}.reloader.stakater.com/auto`) || listed.includes(ref.name) || isFound
  );
}

export const configNotReloaded: Rule = {
  id: "config-not-reloaded",
  severity: "note",
  summary: "A workload reads a changed ConfigMap or Secret, and does not restart",
  reason:
    "Variables and `subPath` mounts keep their old values until the pod restarts. Mounted files change in place, if the program reads them again.",
  fix: "Restart it after the sync, or put a checksum of the configuration in a pod annotation.",
  *check(review) {
    const { before, after, changes, merge } = review;
    for (const change of changes) {
      const keys = changedKeys(review, change);
      if (!keys.length || !merge.done.some(({ manifest }) => manifest.key === change.manifest.key)) continue;
      for (const { stored: resource, uid } of after.inNamespace(change.manifest.ref.namespace)) {
        const reads =
          resource.is(JOB) || !resource.content.mentions(change.manifest.ref.name) || !runsPods(resource)
            ? []
            : readsAny(resource, change.manifest, keys);
        const old = before.get(resource.key);
        if (
          !reads.length ||
          old?.uid !== uid ||
          !equal(at(old.stored.object, "spec", "template"), at(resource.object, "spec", "template"))
        )
          continue;
        if (reloads(resource, change.manifest)) continue;
        const isMounted = reads.every(({ via }) => via === "volume");
        yield {
          resource,
          title: `${named(resource)} does not restart`,
          message: `It reads ${named(change.manifest)}, which changes. Its pods ${isMounted ? "get the new files, and must read them again" : "keep the old values"}.`,
          commands: [
            command(
              "kubectl",
              "-n",
              resource.ref.namespace,
              "rollout",
              "restart",
              `${resource.ref.kind.toLowerCase()}/${resource.ref.name}`,
            ),
          ],
        };
      }
    }
  },
};
