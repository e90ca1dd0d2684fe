import { isHook, syncPhases } from "../../model/argocd/hooks.ts";
import type { BroughtImage } from "../../model/inputs/images.ts";
import type { Render } from "../../model/inputs/render.ts";
import { at, compareText } from "../../model/json.ts";
import { imagesIn, splitImage } from "../../model/kube/image.ts";
import { containersOf } from "../../model/kube/pods.ts";
import type { VersionChange } from "../../model/plan.ts";
import { uniqueBy } from "../../util/group.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Change } from "./changes.ts";

function distinct(changes: VersionChange[]): VersionChange[] {
  const byText = new Map(
    changes.filter(({ from, to }) => from !== to).map((change) => [JSON.stringify(change), change]),
  );
  return [...byText].sort(([a], [b]) => compareText(a, b)).map(([, change]) => change);
}

/** The images of the containers that both sides have, in what a sync applies. Helm's tests are never run. */
export function imageChanges(changes: Change[]): VersionChange[] {
  return distinct(
    changes.flatMap(({ manifest, old, now }) => {
      if (syncPhases(manifest.annotations).length === 0) return [];
      const olds = imagesIn(old);
      return [...imagesIn(now)].flatMap(([container, to]) => {
        const from = olds.get(container);
        if (!from || !to) return [];
        const a = splitImage(from);
        const b = splitImage(to);
        return a.repository === b.repository
          ? { name: a.repository, from: a.version, to: b.version }
          : { name: container, from, to };
      });
    }),
  );
}

/** The images that no manifest of the Application had before. One that is never pulled is in no registry. */
export function broughtImages(changes: Change[], base: Manifest[]): BroughtImage[] {
  const isOld = (image: string): boolean =>
    base.some((one) => one.content.mentions(image) && [...imagesIn(one.object).values()].includes(image));
  const removed = changes.flatMap(({ after, old }) => (after ? [] : [...imagesIn(old).values()]));
  const brought = changes.flatMap(({ after, old, now }) => {
    if (!after || !syncPhases(after.annotations).length) return [];
    const local = containersOf(now ?? {}).filter((one) => at(one, "imagePullPolicy") === "Never");
    return [...imagesIn(now)].flatMap(([container, image]): BroughtImage[] => {
      if (isOld(image) || local.some((one) => at(one, "image") === image)) return [];
      const { repository } = splitImage(image);
      // A Job may get a new name with each image.
      const replaces = imagesIn(old).get(container) ?? removed.find((one) => splitImage(one).repository === repository);
      return [{ image, replaces, resource: after.ref, location: after.origin, isHook: isHook(after.annotations) }];
    });
  });
  // Of several users of one image, keep a hook: its failure stops the sync.
  return uniqueBy(
    brought.toSorted((a, b) => Number(a.isHook) - Number(b.isHook)),
    ({ image }) => image,
  );
}

export function chartChanges(base: Render | undefined, head: Render | undefined): VersionChange[] {
  if (base?.status !== "rendered" || head?.status !== "rendered") return [];
  const versionsOf = ({ sources }: typeof base): Map<string, string> =>
    new Map(sources.flatMap(({ charts }) => charts.map(({ name, version }) => [name, version])));
  const from = versionsOf(base);
  const to = versionsOf(head);
  return distinct(
    [...new Set([...from.keys(), ...to.keys()])].map((name) => ({ name, from: from.get(name), to: to.get(name) })),
  );
}
