import { type Application, sourcesOf } from "../../../model/argocd/application.ts";
import type { Side } from "../../../model/inputs/inputs.ts";
import type { Renderer } from "../../render/renderer.ts";
import type { Candidate } from "../../select/candidate.ts";
import { sameOutput } from "../../select/same-output.ts";
import { type ValueKey, withoutKeys } from "./keys.ts";
import type { HelmRelease, ValuesLayer } from "./layers.ts";

/** One Application's use of a layer of values. */
export interface LayerUse {
  candidate: Candidate;
  release: HelmRelease;
  layer: ValuesLayer;
}

/** Renders one side once more without these keys. False where that side does not render at all. */
export async function makesNoDifference(
  { candidate, release, layer }: LayerUse,
  keys: ValueKey[],
  side: Side,
  renderer: Renderer,
): Promise<boolean> {
  const found = candidate.found[side];
  const destination = candidate.destinations[side];
  const render = candidate.input[side]?.renders[side];
  if (!found || !destination || render?.status !== "rendered") return false;
  const values = withoutKeys(layer.values, keys);
  const application: Application = structuredClone(found.object);
  const helm = sourcesOf(application)[release.index]?.helm;
  if (layer.path === undefined && helm) helm.valuesObject = values;
  const files =
    layer.path === undefined
      ? undefined
      : renderer.context.repos.subject.trees[side].files.with([[layer.path, Buffer.from(JSON.stringify(values))]]);
  return sameOutput(render, await renderer.render(application, side, destination.target, files));
}
