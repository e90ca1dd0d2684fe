import type { Snapshot } from "../../../io/git/snapshot.ts";
import type { HeldImage, Sides } from "../../../model/inputs/inputs.ts";
import { bothSides, eachSide } from "../../../model/inputs/sides.ts";
import type { Json } from "../../../model/json.ts";
import { at, equal } from "../../../model/json.ts";
import { splitImage } from "../../../model/kube/image.ts";
import { isOlder } from "../../../model/versions.ts";
import { uniqueBy } from "../../../util/group.ts";
import { keyOf } from "../../../util/hash.ts";
import { Memo, once } from "../../../util/memo.ts";
import { joinPath, nameOf, parentOf } from "../../../util/paths.ts";
import type { Chart } from "../../render/core/chart.ts";
import type { Candidate } from "../../select/candidate.ts";
import { bumpedCharts } from "../helm-values/bumps.ts";
import type { ValueKey } from "../helm-values/keys.ts";
import { ChartValueKeys, leavesOf } from "../helm-values/keys.ts";
import type { HelmRelease, HelmReleases } from "../helm-values/layers.ts";
import { appVersionOf } from "./chart-upgrades.ts";

const IMAGE_KEY = /image\.?(tag|version)?$|(^|\.)tag$/i;

/** The keys of values whose default image changes with the chart, each with its new version. */
type Moves = { key: ValueKey; wanted: string }[];

/** A value that is a whole image, or only its tag. */
function tagIn(value: Json | undefined): string {
  const text = typeof value === "string" || typeof value === "number" ? String(value) : "";
  return /^[^@]*:/.test(text) ? splitImage(text).version : text;
}

async function movesBetween(charts: Sides<Chart>): Promise<Moves> {
  const defaults = await bothSides(async (side) => (await ChartValueKeys.of(charts[side])).defaults);
  const appVersions = await bothSides((side) => appVersionOf(charts[side]));
  return leavesOf(defaults.head).flatMap((key) => {
    if (!IMAGE_KEY.test(key.join("."))) return [];
    // By convention, an empty tag stands for the chart's `appVersion`.
    const { base, head } = eachSide((side) => tagIn(at(defaults[side], ...key)) || appVersions[side]);
    return isOlder(base, head) ? { key, wanted: head } : [];
  });
}

/** Finds the image tags that values pin while a chart's own default moves past them, in a remote chart or a local one. */
export class HeldImages {
  readonly #releases: HelmReleases;
  readonly #files: Snapshot;
  readonly #moves = new Memo<Promise<Moves>>();

  /** `files` are those of the repository after the change. */
  constructor(releases: HelmReleases, files: Snapshot) {
    this.#releases = releases;
    this.#files = files;
  }

  async of(candidate: Candidate): Promise<HeldImage[]> {
    const held: HeldImage[] = [];
    for (const { before, after } of await this.#editedReleases(candidate)) {
      const overrides = once(after.overrides);
      for (const { chart, prefix } of [...after.remoteCharts, ...after.localCharts]) {
        const olds = [...before.remoteCharts, ...before.localCharts];
        const old = olds.find((one) => one.chart.name === chart.name && equal(one.prefix, prefix))?.chart;
        if (!old) continue;
        const id = keyOf([old, chart].map(({ files, path }) => [files.entry(path)?.id, path]));
        for (const { key, wanted } of await this.#moves.get(id, () => movesBetween({ base: old, head: chart }))) {
          const tag = tagIn((await overrides()).valueAt([...prefix, ...key]));
          if (isOlder(tag, wanted)) held.push({ chart: chart.name, key: [...prefix, ...key].join("."), tag, wanted });
        }
      }
    }
    return uniqueBy(held, ({ key }) => key);
  }

  async #editedReleases(candidate: Candidate): Promise<{ before: HelmRelease; after: HelmRelease }[]> {
    const { base, head } = candidate.found;
    const setsDefaults = (path: string): boolean =>
      /^(Chart|values)\.yaml$/.test(nameOf(path)) &&
      this.#files.entry(joinPath(parentOf(path), "Chart.yaml")) !== undefined;
    if (!base || !head || !candidate.input.changedPaths.some(setsDefaults))
      return bumpedCharts(candidate, this.#releases);
    const earlier = await this.#releases.of(base.object, "base");
    return (await this.#releases.of(head.object, "head")).flatMap((after) => {
      const before = earlier.find(({ index }) => index === after.index);
      return before ? { before, after } : [];
    });
  }
}
