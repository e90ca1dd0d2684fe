import type { Render } from "../../../model/inputs/render.ts";
import type { Candidate } from "../../select/candidate.ts";
import type { HelmRelease, HelmReleases } from "./layers.ts";

/** A Helm source in which the version of a remote chart changes. */
export interface Bump {
  before: HelmRelease;
  after: HelmRelease;
  /** Each as its name and new version. */
  charts: string[];
}

function chartsOf(render: Render | undefined, index: number): string[] {
  if (render?.status !== "rendered" || render.partial) return [];
  return (render.sources[index]?.charts ?? []).map(({ name, version }) => `${name} ${version}`);
}

/** None unless both sides render in full. */
export async function bumpedCharts(
  { found: { base, head }, input }: Candidate,
  releases: HelmReleases,
): Promise<Bump[]> {
  const render = input.head?.renders.head;
  if (!base || !head || render?.status !== "rendered") return [];
  const bumped = render.sources.map((_, index) => {
    const old = chartsOf(input.base?.renders.base, index);
    return old.length ? chartsOf(render, index).filter((chart) => !old.includes(chart)) : [];
  });
  if (!bumped.flat().length) return [];
  const earlier = await releases.of(base.object, "base");
  return (await releases.of(head.object, "head")).flatMap((after) => {
    const before = earlier.find(({ index }) => index === after.index);
    const charts = bumped[after.index] ?? [];
    return before && charts.length ? { before, after, charts } : [];
  });
}
