import { at, equal, type Json, type JsonObject } from "../../../model/json.ts";
import { roleOf } from "../../../model/secrets/keys.ts";
import type { ChartUpgrade } from "../../../model/upgrade.ts";
import { versionStep } from "../../../model/versions.ts";
import { keyOf } from "../../../util/hash.ts";
import { Memo } from "../../../util/memo.ts";
import { joinPath } from "../../../util/paths.ts";
import type { Chart } from "../../render/core/chart.ts";
import type { Candidate } from "../../select/candidate.ts";
import { bumpedCharts } from "../helm-values/bumps.ts";
import { ChartValueKeys, editedKeys, type ValueKey } from "../helm-values/keys.ts";
import type { HelmReleases } from "../helm-values/layers.ts";
import { notesSince } from "./notes.ts";

const LONGEST_VALUE = 80;

interface ChangedDefault {
  key: ValueKey;
  from?: string;
  to?: string;
}

/** What differs between two versions of a chart, whatever the values. */
type Difference = Omit<ChartUpgrade, "defaults"> & { defaults: ChangedDefault[] };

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

export async function appVersionOf({ files, path }: Chart): Promise<string> {
  return String((await files.object(joinPath(path, "Chart.yaml"))).appVersion ?? "");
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
  };
}

/** Compares the two versions of each remote chart that a change bumps, once for all the Applications that use it. */
export class ChartUpgrades {
  readonly #releases: HelmReleases;
  readonly #differences = new Memo<Promise<Difference>>();

  constructor(releases: HelmReleases) {
    this.#releases = releases;
  }

  async of(candidate: Candidate): Promise<ChartUpgrade[]> {
    const upgrades: ChartUpgrade[] = [];
    for (const { before, after } of await bumpedCharts(candidate, this.#releases)) {
      const { sets: isOverridden } = await after.overrides();
      for (const { chart, prefix } of after.remoteCharts) {
        const old = before.remoteCharts.find(
          (one) => one.chart.name === chart.name && equal(one.prefix, prefix),
        )?.chart;
        if (!old || old.version === chart.version) continue;
        const id = keyOf([old, chart].map(({ files, path }) => [files.entry("")?.id, path]));
        const difference = await this.#differences.get(id, () => differenceOf(old, chart));
        const defaults = difference.defaults
          .filter(({ key }) => !isOverridden([...prefix, ...key]) && !(key[0] === "global" && isOverridden(key)))
          .map(({ key, from, to }) => ({ key: [...prefix, ...key].join("."), from, to }));
        upgrades.push({ ...difference, defaults });
      }
    }
    return upgrades;
  }
}
