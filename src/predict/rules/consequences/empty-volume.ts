import { isDeepStrictEqual } from "node:util";
import type { Json } from "../../../model/json.ts";
import { at, equal, objectAt } from "../../../model/json.ts";
import { imageOf } from "../../../model/kube/image.ts";
import { containersOf } from "../../../model/kube/pods.ts";
import { code } from "../../../model/prose.ts";
import type { Mount } from "../../analysis/mounts.ts";
import { isSameStorage, mountsOf } from "../../analysis/mounts.ts";
import type { Observation, Rule } from "../../analysis/rule.ts";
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

/** The paths at which a container that is otherwise the same no longer has its claim, though its pod still has it. */
function* unmounted({ before, after }: RuleContext, resource: Manifest): Generator<Observation> {
  const old = before.get(resource.key)?.stored;
  const now = after.get(resource.key)?.stored;
  if (!old || !now) return;
  const withoutMounts = (container: Json): Json => ({ ...objectAt(container), volumeMounts: [] });
  for (const { container, path, claim, template } of mountsOf(old)) {
    if (!claim || !(template || claimsOf(now).includes(claim.name))) continue;
    const same = containersOf(now.object).find((one) => equal(withoutMounts(one), withoutMounts(container)));
    if (!same) continue;
    // A mount above or below the path may hold all that the program writes.
    const isNear = (other: Mount): boolean =>
      `${path}/`.startsWith(`${other.path}/`) || other.path.startsWith(`${path}/`);
    if (mountsOf(now).some((other) => equal(other.container, same) && isNear(other))) continue;
    yield {
      resource,
      key: path,
      title: `${named(resource)} starts without its data`,
      message: `It no longer mounts the claim ${code(claim.name)} at ${code(path)}, and nothing else in its container changes. What it writes there is lost with each pod.`,
      fix: "Keep the mount, or point the program at the new path in the same change.",
    };
  }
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
      if (!resource || !runsPods(resource) || resource.is(JOB)) continue;
      yield* unmounted(context, resource);
      const mounts = mountsOf(resource);
      if (!mounts.length) continue;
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
