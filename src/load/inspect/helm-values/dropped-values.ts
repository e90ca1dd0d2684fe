import type { Problem } from "../../../model/inputs/problem.ts";
import type { Render } from "../../../model/inputs/render.ts";
import type { Candidate } from "../../select/candidates.ts";
import { leavesOf } from "./keys.ts";
import { type HelmReleases, locationIn } from "./layers.ts";

function chartsOf(render: Render | undefined, index: number): string[] {
  if (render?.status !== "rendered" || render.partial) return [];
  return (render.sources[index]?.charts ?? []).map(({ name, version }) => `${name} ${version}`);
}

/** The overrides that the old version of a remote chart knew, and that the new one neither declares nor reads. */
export async function droppedValues(
  { found: { base, head }, input }: Candidate,
  releases: HelmReleases,
): Promise<Problem[]> {
  const before = input.base?.renders.base;
  const after = input.head?.renders.head;
  const bumpOf = (index: number): string[] => {
    const old = chartsOf(before, index);
    return old.length ? chartsOf(after, index).filter((chart) => !old.includes(chart)) : [];
  };
  if (!base || !head || after?.status !== "rendered" || !after.sources.some((_, index) => bumpOf(index).length))
    return [];
  const earlier = await releases.of(base.object, "base");
  const problems: Problem[] = [];
  for (const { index, layers, remoteValueKeys, subcharts } of await releases.of(head.object, "head")) {
    const old = earlier.find((release) => release.index === index);
    if (!old || !bumpOf(index).length) continue;
    const [was, is] = await Promise.all([old.remoteValueKeys(), remoteValueKeys()]);
    for (const layer of layers) {
      const overrides = leavesOf(layer.values).filter(([first = ""]) => !subcharts.length || subcharts.includes(first));
      const lost = overrides
        .filter((key) => !was.unknownPart(key))
        .flatMap((key) => {
          const part = is.unknownPart(key);
          return part ? [part] : [];
        });
      const keys = [...new Map(lost.map((key) => [key.join("."), key]))];
      if (!keys[0]) continue;
      const guesses = keys.flatMap(([, key]) => is.nearestTo(key)?.join(".") ?? []);
      problems.push({
        kind: "dropped-values",
        application: { name: input.name, instance: input.instance },
        charts: bumpOf(index),
        keys: keys.map(([name]) => name),
        suggestions: guesses,
        location: await locationIn(layer, keys[0][1], input.head?.origin),
      });
    }
  }
  return problems;
}
