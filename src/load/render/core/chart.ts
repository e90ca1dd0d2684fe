import { attempt } from "../../../io/errors.ts";
import { Snapshot } from "../../../io/git/snapshot.ts";
import { unpack } from "../../../io/remote/archive.ts";
import { isObject, type JsonObject, listAt, stringAt } from "../../../model/json.ts";
import { Memo } from "../../../util/memo.ts";
import { escapes, joinPath, nameOf, relativeTo } from "../../../util/paths.ts";
import type { ClusterChecks } from "./cluster-checks.ts";
import { clusterChecksIn, mergeClusterChecks } from "./cluster-checks.ts";
import { mayVary } from "./unstable.ts";

export interface Dependency {
  name: string;
  alias: string;
  version: string;
  repository: string;
  /** For a `file://` repository: its folder, which may be outside the repository. */
  folder?: string;
  written: JsonObject;
}

/** What can be told of a chart without running Helm. */
export interface Chart {
  files: Snapshot;
  path: string;
  name: string;
  version: string;
  dependencies: Dependency[];
  /** The charts in its `charts` folder. */
  vendored: Chart[];
  /** Its `file://` dependencies. */
  local: Chart[];
  /** Its own templates and default values, as one text. */
  templates: string;
  usesFiles: boolean;
  mayVary: boolean;
  clusterChecks: ClusterChecks;
  /** What Helm reads of it, whatever the values. */
  reads: string[];
}

const LOADED = ["Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock", ".helmignore"];
const CORE = [...LOADED, "values.yaml", "values.schema.json", "templates", "charts", "crds"];
const NEVER_INCLUDED = /(^|\/)(.*[-._])?values([-._/].*)?\.ya?ml$|\.md(\.gotmpl)?$/;
const MAX_DEPTH = 8;

export function usesFiles(template: string): boolean {
  return /[."]Files\b/.test(template);
}

function dependencyOf(written: JsonObject, chartPath: string): Dependency {
  const name = stringAt(written, "name") ?? "";
  const repository = stringAt(written, "repository") ?? "";
  const relative = /^file:\/\/(.*)/.exec(repository)?.[1];
  const folder = relative?.startsWith("/") ? ".." : relative === undefined ? undefined : joinPath(chartPath, relative);
  return {
    name,
    alias: stringAt(written, "alias") ?? name,
    version: String(written.version ?? ""),
    repository,
    folder,
    written,
  };
}

async function readTemplates(
  files: Snapshot,
  paths: string[],
): Promise<Pick<Chart, "templates" | "usesFiles" | "mayVary" | "clusterChecks">> {
  const templates = (await Promise.all(paths.map((path) => files.text(path)))).join("\n");
  return {
    templates,
    usesFiles: usesFiles(templates),
    mayVary: mayVary(templates),
    clusterChecks: clusterChecksIn(templates),
  };
}

/** Reads each chart once, with its subcharts. */
export class ChartReader {
  readonly #charts = new Memo<Promise<Chart>>();
  readonly #maxArchiveBytes: number;

  constructor(maxArchiveBytes: number) {
    this.#maxArchiveBytes = maxArchiveBytes;
  }

  read(files: Snapshot, path: string, depth = 0): Promise<Chart> {
    return this.#charts.get(`${files.entry("")?.id} ${depth} ${path}`, () => this.#load(files, path, depth));
  }

  async #load(files: Snapshot, path: string, depth: number): Promise<Chart> {
    const inChart = (name: string): string => joinPath(path, name);
    const sources = files
      .withLinkTargets([inChart("templates"), inChart("values.yaml")])
      .flatMap((found) => files.files(found));
    const [metadata, requirements, own] = await Promise.all([
      files.object(inChart("Chart.yaml")),
      files.object(inChart("requirements.yaml")),
      files.derive("templates", sources, () => readTemplates(files, sources)),
    ]);
    const declared = listAt(requirements.dependencies ? requirements : metadata, "dependencies");
    const dependencies = declared.filter(isObject).map((written) => dependencyOf(written, path));
    const folders = dependencies.flatMap(({ folder }) => (folder === undefined || escapes(folder) ? [] : folder));
    const nested = async (paths: readonly string[]): Promise<Chart[]> =>
      depth < MAX_DEPTH
        ? (await Promise.all(paths.map((found) => this.#subchart(files, found, depth + 1)))).flat()
        : [];
    const [vendored, local] = await Promise.all([
      nested(files.children(files.resolve(inChart("charts"))?.path ?? inChart("charts"))),
      nested([...new Set(folders)].filter((folder) => folder !== path)),
    ]);
    const subcharts = [...vendored, ...local];
    const readsFiles = own.usesFiles || subcharts.some((chart) => chart.usesFiles);
    // A chart reads its other files only through `.Files`. A remote dependency may do that, so then they count as read.
    const isAtHand = ({ name, folder }: Dependency): boolean =>
      folder !== undefined || vendored.some((chart) => chart.name === name);
    const others = dependencies.every(isAtHand)
      ? []
      : files.files(path).filter((file) => !NEVER_INCLUDED.test(relativeTo(path, file)));
    return {
      files,
      path,
      name: stringAt(metadata, "name") ?? nameOf(path),
      version: String(metadata.version ?? ""),
      dependencies,
      vendored,
      local,
      templates: own.templates,
      usesFiles: readsFiles,
      mayVary: own.mayVary || subcharts.some((chart) => chart.mayVary),
      clusterChecks: mergeClusterChecks([own.clusterChecks, ...subcharts.map((chart) => chart.clusterChecks)]),
      reads: [...(readsFiles ? [path] : [...CORE.map(inChart), ...others]), ...folders],
    };
  }

  async #subchart(files: Snapshot, path: string, depth: number): Promise<Chart[]> {
    const real = files.resolve(path)?.path ?? path;
    if (files.isFile(joinPath(real, "Chart.yaml"))) return [await this.read(files, real, depth)];
    const archive = path.endsWith(".tgz") ? await files.read(path) : undefined;
    const members = archive && (await attempt(unpack(archive, this.#maxArchiveBytes)));
    if (!members || members instanceof Error) return [];
    const unpacked = Snapshot.of([...members].map(([member, content]) => [member.replace(/^[^/]*\//, ""), content]));
    return [await this.read(unpacked, "", depth)];
  }
}
