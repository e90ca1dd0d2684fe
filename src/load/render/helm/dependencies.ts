import { hash } from "node:crypto";
import { attempt, NotChecked, Refused } from "../../../io/errors.ts";
import { Snapshot } from "../../../io/git/snapshot.ts";
import { isExactVersion, satisfies } from "../../../io/remote/versions.ts";
import type { ResolvedSource } from "../../../model/inputs/render.ts";
import { isObject, type JsonObject, listAt, stringAt } from "../../../model/json.ts";
import type { UncheckedCause } from "../../../model/unchecked.ts";
import { escapes, joinPath } from "../../../util/paths.ts";
import type { Chart, Dependency } from "../core/chart.ts";
import type { RenderContext } from "../core/context.ts";

export interface Dependencies {
  /** What `helm dependency build` would put in `charts`. One that is out of reach is an empty chart. */
  built: Chart[];
  missing: UncheckedCause[];
  remote: ResolvedSource["charts"];
}

/** Helm's digest of the dependencies as declared and as locked. */
function digestOf(...lists: JsonObject[][]): string {
  const sorted = (value: unknown): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  const fields = (dependency: JsonObject): unknown => ({
    name: dependency.name ?? "",
    version: dependency.version ? String(dependency.version) : undefined,
    repository: dependency.repository ?? "",
    condition: dependency.condition || undefined,
    tags: listAt(dependency, "tags").length ? dependency.tags : undefined,
    enabled: dependency.enabled || undefined,
    "import-values": listAt(dependency, "import-values").length
      ? listAt(dependency, "import-values").map(sorted)
      : undefined,
    alias: dependency.alias || undefined,
  });
  const json = JSON.stringify(lists.map((list) => list.map(fields)));
  return `sha256:${hash(
    "sha256",
    json.replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`),
  )}`;
}

/** The version of each dependency to fetch: the lock file's, if there is one. */
async function lockedVersions({ files, path, dependencies }: Chart): Promise<string[]> {
  const lockPath = joinPath(path, files.isFile(joinPath(path, "Chart.lock")) ? "Chart.lock" : "requirements.lock");
  const lock = await files.object(lockPath);
  const locked = listAt(lock, "dependencies").filter(isObject);
  // Helm resolves `@name` before it hashes, and Helm 2 hashed differently.
  const isCheckable =
    lockPath.endsWith("Chart.lock") && !dependencies.some(({ repository }) => /^(@|alias:)/.test(repository));
  const declared = dependencies.map(({ written }) => written);
  if (locked.length && isCheckable && lock.digest !== digestOf(declared, locked)) {
    const message =
      "the lock file (Chart.lock) is out of sync with the dependencies file (Chart.yaml). Please update the dependencies";
    throw new Refused(message, { path: lockPath });
  }
  return dependencies.map(({ name, version }, index) => {
    const entry = locked[index]?.name === name ? locked[index] : locked.find((other) => other.name === name);
    return stringAt(entry, "version") ?? version;
  });
}

function localDependency(chart: Chart, { name, folder = "" }: Dependency, version: string): Chart {
  if (escapes(folder))
    throw new NotChecked({ kind: "outside-repository", path: name, namedIn: joinPath(chart.path, "Chart.yaml") });
  const location = { path: joinPath(chart.path, "Chart.yaml") };
  const found = chart.local.find(({ path }) => path === chart.files.resolve(folder)?.path);
  if (!found) throw new Refused(`directory ${folder} not found`, location);
  if (found.version === version || satisfies(found.version, version || "*")) return found;
  throw new Refused(`can't get a valid version for dependency ${name}: ${found.version} is not ${version}`, location);
}

function emptyChart(name: string, constraint: string): Snapshot {
  const version = isExactVersion(constraint) ? constraint : (/\d+\.\d+\.\d+/.exec(constraint)?.[0] ?? "0.0.0");
  return Snapshot.of([["Chart.yaml", Buffer.from(JSON.stringify({ apiVersion: "v2", name, version }))]]);
}

/** Argo CD builds the dependencies only when one is missing from `charts`; then it builds them all. */
export async function buildDependencies(
  chart: Chart,
  context: RenderContext,
  passCredentials = false,
): Promise<Dependencies> {
  const result: Dependencies = { built: [], missing: [], remote: [] };
  if (chart.dependencies.every(({ name }) => chart.vendored.some((vendored) => vendored.name === name))) {
    const remote = chart.vendored.filter(({ files }) => files !== chart.files);
    return { ...result, remote: remote.map(({ name, version }) => ({ name, version })) };
  }
  const versions = await lockedVersions(chart);
  const fetched = await Promise.all(
    chart.dependencies.map(({ name, repository, folder }, index) =>
      repository && folder === undefined
        ? attempt(context.repos.downloads.chart(repository, name, versions[index] ?? "", passCredentials))
        : undefined,
    ),
  );
  for (const [index, dependency] of chart.dependencies.entries()) {
    const { name } = dependency;
    const version = versions[index] ?? "";
    const download = fetched[index];
    if (dependency.folder !== undefined) result.built.push(localDependency(chart, dependency, version));
    if (!download) continue;
    if (download instanceof Refused)
      throw new Refused(download.message, { path: joinPath(chart.path, "Chart.yaml") }, "revision");
    const isMissing = download instanceof NotChecked;
    if (isMissing) result.missing.push({ kind: "left-out", part: "subchart", name, cause: download.cause });
    result.built.push(await context.charts.read(isMissing ? emptyChart(name, version) : download.files, ""));
    if (!result.remote.some((known) => known.name === name))
      result.remote.push({ name, version: isMissing ? version : download.version });
  }
  return result;
}
