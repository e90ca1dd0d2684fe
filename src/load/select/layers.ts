import { attempt } from "../../io/errors.ts";
import type { Application } from "../../model/argocd/application.ts";
import type { Side } from "../../model/inputs.ts";
import type { JsonObject } from "../../model/json.ts";
import type { Location } from "../../model/location.ts";
import { keyOf } from "../../util/hash.ts";
import { joinPath } from "../../util/paths.ts";
import { chartAt } from "../render/helm/chart.ts";
import { buildDependencies } from "../render/helm/dependencies.ts";
import { inlineValues, valueFilesOf } from "../render/helm/values.ts";
import { jobsOf } from "../render/render.ts";
import { isEncrypted } from "../render/sops.ts";
import { sourceTypeOf } from "../render/source-type.ts";
import type { Session } from "../session.ts";
import { locateKey } from "../yaml-source.ts";
import { type Key, Vocabulary, valuesIn } from "./keys.ts";

/** One place where values are written: a file of the repository under review, or the Application itself. */
export interface Layer {
  /** Undefined for `helm.values` and `helm.valuesObject`. */
  path?: string;
  text: string;
  values: JsonObject;
  /** It is the chart's own `values.yaml`. */
  isDefaults: boolean;
}

/** One Helm source of an Application. */
export interface Release {
  /** Its place among the Application's sources. */
  index: number;
  layers: Layer[];
  vocabulary: Vocabulary;
  /** Without a wrapper chart's own values, which are overrides too. */
  remoteVocabulary(): Promise<Vocabulary>;
  subcharts: string[];
  /** Whether this key may be for a subchart that could not be fetched. */
  isBeyondReach(key: Key): boolean;
}

export async function releasesOf(application: Application, side: Side, session: Session): Promise<Release[]> {
  const { files } = session.subject.trees[side];
  const read = async (): Promise<Release[]> => {
    const releases: Release[] = [];
    for (const [index, { job }] of (await jobsOf(application, side, session)).entries()) {
      if (!job || (await sourceTypeOf(job, session)).type !== "helm") continue;
      const chart = await chartAt(job.files, job.path, session);
      const { built, missing } = await buildDependencies(chart, session);
      const defaults = joinPath(job.path, "values.yaml");
      const named = [{ files: job.files, path: defaults }, ...valueFilesOf(job)].filter((file) => file.files === files);
      const layers: Layer[] = [];
      for (const path of new Set(named.map((file) => files.resolve(file.path)?.path ?? file.path))) {
        const text = await files.text(path);
        if (!isEncrypted(Buffer.from(text)))
          layers.push({ path, text, values: valuesIn(text), isDefaults: job.files === files && path === defaults });
      }
      layers.push({ text: "", values: valuesIn(inlineValues(job)), isDefaults: false });
      const remote = chart.dependencies.filter(({ folder }) => folder === undefined).map(({ alias }) => alias);
      const subcharts = [...new Set([...built, ...chart.local])];
      releases.push({
        index,
        layers,
        vocabulary: await session.vocabularies.get(keyOf(job.files.entry(job.path)?.id, side), () =>
          Vocabulary.of(chart, subcharts),
        ),
        remoteVocabulary: () => Vocabulary.of(chart, subcharts, Boolean(job.source.chart)),
        subcharts: job.source.chart ? [] : remote,
        isBeyondReach: ([first = ""]) => missing.length > 0 && ["global", "tags", ...remote].includes(first),
      });
    }
    return releases;
  };
  const releases = await attempt(read());
  return releases instanceof Error ? [] : releases;
}

export async function locationIn(
  { path, text }: Layer,
  key: Key,
  application?: Location,
): Promise<Location | undefined> {
  return path === undefined ? application : { path, line: await locateKey(text, key) };
}
