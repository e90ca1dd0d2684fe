import type { Problem } from "../../../model/inputs/problem.ts";
import { uniqueBy } from "../../../util/group.ts";
import type { Renderer } from "../../render/renderer.ts";
import type { Candidate } from "../../select/candidate.ts";
import { bumpedCharts } from "./bumps.ts";
import { leavesOf, type ValueKey } from "./keys.ts";
import { type HelmReleases, locationIn } from "./layers.ts";
import { type LayerUse, makesNoDifference } from "./probe.ts";

/** Each costs a render. */
const MAX_PROBED_KEYS = 10;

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
  const problems: Problem[] = [];
  for (const { before: old, after: release, charts } of await bumpedCharts(candidate, releases)) {
    const { layers, remoteValueKeys, subcharts } = release;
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
        charts,
        keys: keys.map((key) => key.join(".")),
        suggestions: guesses,
        location: await locationIn(layer, keys[0], input.head?.origin),
      });
    }
  }
  return problems;
}
