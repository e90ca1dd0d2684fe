import type { Problem } from "../../../model/inputs/problem.ts";
import type { Render } from "../../../model/inputs/render.ts";
import { uniqueBy } from "../../../util/group.ts";
import type { Renderer } from "../../render/renderer.ts";
import type { Candidate } from "../../select/candidates.ts";
import { leavesOf, type ValueKey } from "./keys.ts";
import { type HelmReleases, locationIn } from "./layers.ts";
import { type LayerUse, makesNoDifference } from "./probe.ts";

/** Each costs a render. */
const MAX_PROBED_KEYS = 10;

function chartsOf(render: Render | undefined, index: number): string[] {
  if (render?.status !== "rendered" || render.partial) return [];
  return (render.sources[index]?.charts ?? []).map(({ name, version }) => `${name} ${version}`);
}

/** A chart can pass on a key that it no longer declares, so only a render shows that an override has no effect. */
async function withoutEffect(use: LayerUse, suspects: ValueKey[], renderer: Renderer): Promise<ValueKey[]> {
  if (!suspects.length || (await makesNoDifference(use, suspects, "head", renderer))) return suspects;
  const probed = suspects.slice(0, MAX_PROBED_KEYS);
  const answers = await Promise.all(probed.map((key) => makesNoDifference(use, [key], "head", renderer)));
  return probed.filter((_, index) => answers[index]);
}

/** The overrides that had an effect on the old version of a remote chart, and have none on the new one. */
export async function droppedValues(
  candidate: Candidate,
  releases: HelmReleases,
  renderer: Renderer,
): Promise<Problem[]> {
  const { input } = candidate;
  const { base, head } = candidate.found;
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
  for (const release of await releases.of(head.object, "head")) {
    const { index, layers, remoteValueKeys, subcharts } = release;
    const old = earlier.find((one) => one.index === index);
    if (!old || !bumpOf(index).length) continue;
    const [was, is] = await Promise.all([old.remoteValueKeys(), remoteValueKeys()]);
    for (const layer of layers) {
      const overrides = leavesOf(layer.values).filter(([first = ""]) => !subcharts.length || subcharts.includes(first));
      const undeclared = overrides
        .filter((key) => !was.unknownPart(key))
        .flatMap((key) => {
          const part = is.unknownPart(key);
          return part ? [part] : [];
        });
      const keys = await withoutEffect({ candidate, release, layer }, uniqueBy(undeclared, String), renderer);
      if (!keys[0]) continue;
      const oldLayer = old.layers.find(({ path }) => path === layer.path);
      if (oldLayer && (await makesNoDifference({ candidate, release: old, layer: oldLayer }, keys, "base", renderer)))
        continue;
      const guesses = keys.flatMap((key) => is.nearestTo(key)?.join(".") ?? []);
      problems.push({
        kind: "dropped-values",
        application: { name: input.name, instance: input.instance },
        charts: bumpOf(index),
        keys: keys.map((key) => key.join(".")),
        suggestions: guesses,
        location: await locationIn(layer, keys[0], input.head?.origin),
      });
    }
  }
  return problems;
}
