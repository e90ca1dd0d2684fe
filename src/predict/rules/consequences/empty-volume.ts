import { isDeepStrictEqual } from "node:util";
import type { Json } from "../../../model/json.ts";
import { at } from "../../../model/json.ts";
import { imageOf } from "../../../model/kube/image.ts";
import { code } from "../../../model/prose.ts";
import type { Mount } from "../../analysis/mounts.ts";
import { isSameStorage, mountsOf } from "../../analysis/mounts.ts";
import type { Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { named } from "../../analysis/words.ts";
import { JOB } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { runsPods } from "../../cluster/registry.ts";
import { claimsOf } from "../../cluster/state/storage.ts";
import { isStopped } from "./link.ts";

const isFilled = (claim: Json | undefined): boolean =>
  ["volumeName", "dataSource", "dataSourceRef", "selector"].some((source) => at(claim, "spec", source));

/** Describes the new mount, if it is known to start empty. */
function emptyPlace({ before, after }: RuleContext, old: Mount, now: Mount): string | undefined {
  const { claim, template, volume, subPath } = now;
  if (!claim)
    return at(volume, "emptyDir") || at(volume, "ephemeral") ? "a volume that is empty in each new pod" : undefined;
  if (isDeepStrictEqual(claim, old.claim)) return `another folder of its claim, ${code(`/${subPath}`)}`;
  const definition = after.get(claim)?.written?.manifest.object ?? template;
  const isNew = definition && !before.get(claim) && !before.facts.exists(claim);
  return isNew && !isFilled(definition) ? `the new, empty claim ${code(claim.name)}` : undefined;
}

/** The workloads that this one takes the place of: itself, or else those that Git no longer declares. */
function predecessorsOf({ changes, before, after }: RuleContext, workload: Manifest): Manifest[] {
  const own = before.get(workload.key)?.stored;
  if (own) return [own];
  const removed = changes.flatMap((change) => (change.after ? [] : change.manifest));
  const beside = before.inNamespace(workload.ref.namespace).map(({ stored }) => stored);
  return [...removed, ...beside].filter((one) => runsPods(one) && !after.facts.declarersOf(one).length);
}

export const emptyVolume: Rule = {
  id: "empty-volume",
  severity: "warning",
  summary: "A workload starts on an empty volume where it had its data",
  reason:
    "A StatefulSet's claims are named after it, so a new name means new claims. The sync succeeds, and the old data stays behind unused.",
  fix: "Keep the old names. Or copy the data first, or give the new claim a `dataSource` or a `volumeName`.",
  *check(context) {
    const { changes, merge, after } = context;
    if (isStopped(merge)) return;
    for (const { after: resource } of changes) {
      const mounts = resource && runsPods(resource) && !resource.is(JOB) ? mountsOf(resource) : [];
      if (!resource || !mounts.length) continue;
      for (const old of predecessorsOf(context, resource).flatMap(mountsOf)) {
        const isSameProgram = ({ container }: Mount): boolean =>
          imageOf(container).repository === imageOf(old.container).repository;
        const now = mounts.find((one) => one.path === old.path && isSameProgram(one));
        if (!now || !old.claim || mounts.some((one) => isSameStorage(old, one))) continue;
        // `data-loss` reports a deleted claim. If the pods mount the old claim beside the new, the data is being
        // copied.
        const isDeleted = context.before.get(old.claim) && !after.get(old.claim);
        const isCopied = now.claim?.name !== old.claim.name && claimsOf(resource).includes(old.claim.name);
        const place = isDeleted || isCopied ? undefined : emptyPlace(context, old, now);
        if (!place) continue;
        yield {
          resource,
          key: old.path,
          title: `${named(resource)} starts without its data`,
          message: `At ${code(old.path)} it mounts ${place}. The data stays behind in the claim ${code(old.claim.name)}.`,
        };
      }
    }
  },
};
