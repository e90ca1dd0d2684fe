import { attempt } from "../../../io/errors.ts";
import type { Snapshot } from "../../../io/git/snapshot.ts";
import type { Application } from "../../../model/argocd/application.ts";
import type { Side } from "../../../model/inputs/inputs.ts";
import type { Json, JsonObject } from "../../../model/json.ts";
import { at } from "../../../model/json.ts";
import type { Location } from "../../../model/location.ts";
import { unique } from "../../../util/group.ts";
import { keyOf } from "../../../util/hash.ts";
import { Memo } from "../../../util/memo.ts";
import { joinPath } from "../../../util/paths.ts";
import { locateKey } from "../../open/yaml-source.ts";
import type { Chart } from "../../render/core/chart.ts";
import type { RenderContext } from "../../render/core/context.ts";
import { isEncrypted } from "../../render/core/sops.ts";
import type { ManifestRequest } from "../../render/core/source-renderer.ts";
import { buildDependencies } from "../../render/helm/dependencies.ts";
import { inlineValues, loadFile, valueFilesOf } from "../../render/helm/values.ts";
import type { Renderer } from "../../render/renderer.ts";
import { openSources } from "../../render/sources.ts";
import { ChartValueKeys, leavesOf, type ValueKey, valuesIn } from "./keys.ts";

/** One place where values are written: a file of the repository under review, or the Application itself. */
export interface ValuesLayer {
  /** Undefined for `helm.values` and `helm.valuesObject`. */
  path?: string;
  text: string;
  values: JsonObject;
  /** It is the chart's own `values.yaml`. */
  isDefaults: boolean;
}

/** One Helm source of an Application. */
export interface HelmRelease {
  /** Its place among the Application's sources. */
  index: number;
  layers: ValuesLayer[];
  valueKeys: ChartValueKeys;
  /** Without a wrapper chart's own values, which are overrides too. */
  remoteValueKeys(): Promise<ChartValueKeys>;
  subcharts: string[];
  /** The source's chart if it is remote, else the remote dependencies, each with the key that its values are under. */
  remoteCharts: { chart: Chart; prefix: ValueKey }[];
  /** The source's chart if it is in Git, and its `file://` dependencies. */
  localCharts: HelmRelease["remoteCharts"];
  /** Reads all that is given to the remote charts, from any repository. */
  overrides(): Promise<Overrides>;
  /** Whether this key may be for a subchart that could not be fetched. */
  isUnknowable(key: ValueKey): boolean;
}

export interface Overrides {
  /** Whether this key is set, or one above it. */
  sets(key: ValueKey): boolean;
  valueAt(key: ValueKey): Json | undefined;
}

/** Reads the values of Applications' Helm sources. */
export class HelmReleases {
  readonly #renderer: Renderer;
  readonly #valueKeys = new Memo<Promise<ChartValueKeys>>();

  readonly #values = new Memo<JsonObject>();

  constructor(renderer: Renderer) {
    this.#renderer = renderer;
  }

  /** Many Applications share a chart's defaults, which are parsed once. */
  valuesIn(text: string): JsonObject {
    return this.#values.get(text, () => valuesIn(text));
  }

  /** None for an Application whose sources cannot be opened: its render says why. */
  async of(application: Application, side: Side): Promise<HelmRelease[]> {
    const releases = await attempt(this.#readAll(application, side));
    return releases instanceof Error ? [] : releases;
  }

  async #readAll(application: Application, side: Side): Promise<HelmRelease[]> {
    const { context, sourceTypes } = this.#renderer;
    const releases: HelmRelease[] = [];
    for (const [index, { request }] of (await openSources(application, side, context.repos)).entries()) {
      if (request && (await sourceTypes.of(request)).type === "helm") releases.push(await this.#read(request, index));
    }
    return releases;
  }

  async #read(request: ManifestRequest, index: number): Promise<HelmRelease> {
    const { context } = this.#renderer;
    const { files, path, side, source } = request;
    const chart = await context.charts.read(files, path);
    const { built, missing } = await buildDependencies(chart, context, source.helm?.passCredentials);
    const remote = chart.dependencies.filter(({ folder }) => folder === undefined).map(({ alias }) => alias);
    const vendored = dependenciesAmong(chart, chart.vendored, false);
    const fetched = remote.filter((alias) => vendored.every(({ prefix }) => prefix[0] !== alias));
    const subcharts = unique([...built, ...chart.local]);
    return {
      index,
      layers: await layersOf(request, context.repos.subject.trees[side].files, this),
      valueKeys: await this.#valueKeys.get(keyOf(files.entry(path)?.id, side), () =>
        ChartValueKeys.of(chart, subcharts),
      ),
      remoteValueKeys: () => ChartValueKeys.of(chart, subcharts, Boolean(source.chart)),
      subcharts: source.chart ? [] : remote,
      remoteCharts: source.chart
        ? [{ chart, prefix: [] }]
        : dependenciesAmong(chart, [...built, ...chart.vendored], false),
      localCharts: source.chart ? [] : [{ chart, prefix: [] }, ...dependenciesAmong(chart, chart.local, true)],
      overrides: () => overridesOf(request, context),
      isUnknowable: ([first = ""]) => missing.length > 0 && ["global", "tags", ...fetched].includes(first),
    };
  }
}

function dependenciesAmong({ dependencies }: Chart, charts: Chart[], isLocal: boolean): HelmRelease["remoteCharts"] {
  return dependencies.flatMap(({ name, alias, folder }) => {
    const chart = charts.find((one) => one.name === name);
    return chart && (folder !== undefined) === isLocal ? { chart, prefix: [alias] } : [];
  });
}

async function overridesOf(request: ManifestRequest, context: RenderContext): Promise<Overrides> {
  const { files, path, source } = request;
  const wrapper = source.chart ? [] : [{ files, path: joinPath(path, "values.yaml") }];
  const loaded = await Promise.all(
    [...wrapper, ...valueFilesOf(request)].map((file) => attempt(loadFile(file, context))),
  );
  const texts = loaded.map((file) => (file instanceof Error ? "" : String(file.content ?? "")));
  const parameters = [...(source.helm?.parameters ?? []), ...(source.helm?.fileParameters ?? [])];
  const layers = [...texts, inlineValues(request)].map(valuesIn);
  const given = new Map<string, Json | undefined>([
    ...layers.flatMap((values) => leavesOf(values).map((key) => [key.join("."), at(values, ...key)] as const)),
    ...parameters.map(
      (one) => [one.name.replace(/\[.*/, "").replaceAll("\\.", "."), "value" in one ? one.value : undefined] as const,
    ),
  ]);
  return {
    sets: (key) => key.some((_, index) => given.has(key.slice(0, index + 1).join("."))),
    valueAt: (key) => given.get(key.join(".")),
  };
}

/** The unencrypted values files that lie in `own`, and last the Application's inline values. */
async function layersOf(request: ManifestRequest, own: Snapshot, releases: HelmReleases): Promise<ValuesLayer[]> {
  const defaults = joinPath(request.path, "values.yaml");
  const named = [{ files: request.files, path: defaults }, ...valueFilesOf(request)].filter(
    ({ files }) => files === own,
  );
  const layers: ValuesLayer[] = [];
  for (const path of unique(named.map((file) => own.resolve(file.path)?.path ?? file.path))) {
    const text = await own.text(path);
    if (isEncrypted(Buffer.from(text))) continue;
    layers.push({
      path,
      text,
      values: releases.valuesIn(text),
      isDefaults: request.files === own && path === defaults,
    });
  }
  return [...layers, { text: "", values: valuesIn(inlineValues(request)), isDefaults: false }];
}

export async function locationIn(
  { path, text }: ValuesLayer,
  key: ValueKey,
  application?: Location,
): Promise<Location | undefined> {
  return path === undefined ? application : { path, line: await locateKey(text, key) };
}
