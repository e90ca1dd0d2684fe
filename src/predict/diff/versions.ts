import { syncPhases } from "../../model/argocd/hooks.ts";
import type { Render } from "../../model/inputs/render.ts";
import { compareText, type JsonObject, stringAt } from "../../model/json.ts";
import { splitImage } from "../../model/kube/image.ts";
import { containersOf } from "../../model/kube/pods.ts";
import type { VersionChange } from "../../model/plan.ts";
import type { Change } from "./changes.ts";

function distinct(changes: VersionChange[]): VersionChange[] {
  const byText = new Map(
    changes.filter(({ from, to }) => from !== to).map((change) => [JSON.stringify(change), change]),
  );
  return [...byText].sort(([a], [b]) => compareText(a, b)).map(([, change]) => change);
}

/** By container. An operator's resource, such as a Prometheus or a database, names the image of its pods in its spec. */
function imagesOf(object: JsonObject | undefined): Map<string, string> {
  const operated = stringAt(object, "spec", "image") ?? stringAt(object, "spec", "imageName");
  return new Map([
    [stringAt(object, "kind") ?? "", operated ?? ""],
    ...containersOf(object ?? {}).map((container): [string, string] => [
      stringAt(container, "name") ?? "",
      stringAt(container, "image") ?? "",
    ]),
  ]);
}

/** The images of the containers that both sides have, in what a sync applies. Helm's tests are never run. */
export function imageChanges(changes: Change[]): VersionChange[] {
  return distinct(
    changes.flatMap(({ manifest, old, now }) => {
      if (syncPhases(manifest.annotations).length === 0) return [];
      const olds = imagesOf(old);
      return [...imagesOf(now)].flatMap(([container, to]) => {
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
