import type { ApplicationInput, HeldImage, Sides } from "../../../model/inputs/inputs.ts";
import { eachSide } from "../../../model/inputs/sides.ts";
import { at, equal, type Json, type JsonObject } from "../../../model/json.ts";
import { splitImage } from "../../../model/kube/image.ts";
import { roleOf } from "../../../model/secrets/keys.ts";
import type { ChartUpgrade } from "../../../model/upgrade.ts";
import { isOlder, versionStep } from "../../../model/versions.ts";
import { keyOf } from "../../../util/hash.ts";
import { Memo } from "../../../util/memo.ts";
import { joinPath } from "../../../util/paths.ts";
import type { Chart } from "../../render/core/chart.ts";
import type { Candidate } from "../../select/candidate.ts";
import { bumpedCharts } from "../helm-values/bumps.ts";
import { ChartValueKeys, editedKeys, leavesOf, type ValueKey } from "../helm-values/keys.ts";
import type { HelmReleases } from "../helm-values/layers.ts";
import { notesSince } from "./notes.ts";

const LONGEST_VALUE = 80;

interface ChangedDefault {
  key: ValueKey;
  from?: string;
  to?: string;
}

/** What differs between two versions of a chart, whatever the values. */
type Difference = Omit<ChartUpgrade, "defaults"> & {
  defaults: ChangedDefault[];
  /** The keys that choose an image whose version moves, each with the new one. */
  imageKeys: { key: ValueKey; wanted: string }[];
};

function versionChange(from: string, to: string): ChartUpgrade["version"] {
  return { from, to, major: versionStep(from, to) !== "other" };
}

function shown(key: ValueKey, value: Json | undefined): string | undefined {
  const text = JSON.stringify(value);
  const isScalar = value === null || typeof value !== "object";
  return isScalar && text.length <= LONGEST_VALUE && roleOf(key) !== "secret" ? text : undefined;
}

/** A key that only the new version has is a new feature, and shows in the diff if it has an effect. */
function changedDefaults(before: JsonObject, after: JsonObject): ChangedDefault[] {
  return editedKeys(before, after)
    .filter((key) => at(before, ...key) !== undefined)
    .map((key) => ({ key, from: shown(key, at(before, ...key)), to: shown(key, at(after, ...key)) }));
}

async function appVersionOf({ files, path }: Chart): Promise<string> {
  return String((await files.object(joinPath(path, "Chart.yaml"))).appVersion ?? "");
}

const IMAGE_KEY = /image\.?(tag|version)?$|(^|\.)tag$/i;

/** A value that is a whole image, or only its tag. */
function tagIn(value: Json | undefined): string {
  const text = typeof value === "string" || typeof value === "number" ? String(value) : "";
  return /^[^@]*:/.test(text) ? splitImage(text).version : text;
}

/** By convention, an empty tag stands for the chart's `appVersion`. */
function movedImages(defaults: Sides<JsonObject>, appVersions: Sides<string>): Difference["imageKeys"] {
  return leavesOf(defaults.head).flatMap((key) => {
    if (!IMAGE_KEY.test(key.join("."))) return [];
    const { base, head } = eachSide((side) => tagIn(at(defaults[side], ...key)) || appVersions[side]);
    return isOlder(base, head) ? { key, wanted: head } : [];
  });
}

async function differenceOf(old: Chart, chart: Chart): Promise<Difference> {
  const [from, to] = await Promise.all([appVersionOf(old), appVersionOf(chart)]);
  const [was, is] = await Promise.all([ChartValueKeys.of(old), ChartValueKeys.of(chart)]);
  return {
    name: chart.name,
    version: versionChange(old.version, chart.version),
    appVersion: from && to && from !== to ? versionChange(from, to) : undefined,
    notes: await notesSince(old.version, chart),
    defaults: changedDefaults(was.defaults, is.defaults),
    imageKeys: movedImages({ base: was.defaults, head: is.defaults }, { base: from, head: to }),
  };
}

/** Compares the two versions of each remote chart that a change bumps, once for all the Applications that use it. */
export class ChartUpgrades {
  readonly #releases: HelmReleases;
  readonly #differences = new Memo<Promise<Difference>>();

  constructor(releases: HelmReleases) {
    this.#releases = releases;
  }

  async of(candidate: Candidate): Promise<Pick<ApplicationInput, "chartUpgrades" | "heldImages">> {
    const upgrades: ChartUpgrade[] = [];
    const heldImages: HeldImage[] = [];
    for (const { before, after } of await bumpedCharts(candidate, this.#releases)) {
      const { sets: isOverridden, valueAt } = await after.overrides();
      for (const { chart, prefix } of after.remoteCharts) {
        const old = before.remoteCharts.find(
          (one) => one.chart.name === chart.name && equal(one.prefix, prefix),
        )?.chart;
        if (!old || old.version === chart.version) continue;
        const id = keyOf([old, chart].map(({ files, path }) => [files.entry("")?.id, path]));
        const { imageKeys, ...difference } = await this.#differences.get(id, () => differenceOf(old, chart));
        const defaults = difference.defaults
          .filter(({ key }) => !isOverridden([...prefix, ...key]) && !(key[0] === "global" && isOverridden(key)))
          .map(({ key, from, to }) => ({ key: [...prefix, ...key].join("."), from, to }));
        upgrades.push({ ...difference, defaults });
        for (const { key, wanted } of imageKeys) {
          const tag = tagIn(valueAt([...prefix, ...key]));
          if (isOlder(tag, wanted))
            heldImages.push({ chart: chart.name, key: [...prefix, ...key].join("."), tag, wanted });
        }
      }
    }
    return upgrades.length ? { chartUpgrades: upgrades, heldImages } : {};
  }
}
