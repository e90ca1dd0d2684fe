import { attempt, causeOf } from "../../io/errors.ts";
import { withoutPassword } from "../../io/git/url.ts";
import { type JsonObject, listAt, objectAt, stringAt } from "../../model/json.ts";
import type { DeclaringSource, UncheckedCause } from "../../model/unchecked.ts";
import { isWithin, joinPath } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import type { KnownInstance } from "../open/request.ts";
import type { ChartReader } from "../render/core/chart.ts";
import { candidateRoots, type Root } from "./roots.ts";
import { buildablesIn } from "./scan/buildables.ts";
import type { Scan, Scanner } from "./scan/scan.ts";

export interface ExternalRoots {
  roots: Root[];
  scans: Scan[];
  /** The places that could not be read, and why. */
  unread: { source: DeclaringSource; cause: UncheckedCause; isConfigured: boolean }[];
}

/** The roots in the default branch, when that is not the target, and in the repositories that configuration names. */
export async function externalRoots(repos: Repos, scanner: Scanner, charts: ChartReader): Promise<ExternalRoots> {
  const { config, subject, repositories } = repos;
  const defaultBranch = { url: subject.url, revision: subject.defaultBranch, path: "" };
  const result: ExternalRoots = { roots: [], scans: [], unread: [] };
  for (const place of [
    ...(subject.defaultBranch === subject.targetBranch ? [] : [defaultBranch]),
    ...config.repositories,
  ]) {
    const tree = await attempt(repositories.open(place.url, place.revision, "base"));
    if (tree instanceof Error) {
      const source = { type: "repository", url: withoutPassword(place.url), revision: place.revision } as const;
      result.unread.push({ source, cause: causeOf(tree), isConfigured: place !== defaultBranch });
      continue;
    }
    const scanned = await scanner.scan(tree.files, place === defaultBranch ? config.ignore : []);
    const external = { repoURL: place.url, targetRevision: place.revision };
    const roots = await candidateRoots(
      scanned,
      external,
      () => buildablesIn(scanned, charts, repos.memo),
      place === defaultBranch ? config : undefined,
    );
    result.roots.push(
      ...roots
        .filter(({ file }) => isWithin(file, joinPath(place.path)))
        .map((root): Root => ({ ...root, external, basis: place === defaultBranch ? root.basis : "configured" })),
    );
    result.scans.push(scanned);
  }
  return result;
}

/** The addresses of a live Application's sources. */
export function repositoriesOf(application: JsonObject): string[] {
  const spec = objectAt(application, "spec");
  const sources = [spec.source, ...listAt(spec, "sources"), objectAt(spec, "sourceHydrator", "drySource")];
  return sources.flatMap((source) => stringAt(source, "repoURL") ?? []);
}

export function usesRepository(application: JsonObject, { repositories }: Repos): boolean {
  return repositoriesOf(application).some((url) => repositories.isOwn(url));
}

/** A root for each of Argo CD's own Applications that uses this repository and that Git does not declare. */
export function liveRoots(
  known: readonly KnownInstance[],
  isDeclared: (name: string, instance: string) => boolean,
  repos: Repos,
): Root[] {
  const typed = (kind: string, object: JsonObject): JsonObject => ({
    ...object,
    apiVersion: "argoproj.io/v1alpha1",
    kind,
    status: undefined,
  });
  return known.flatMap(({ instance, applications, projects }) => {
    const root = (name: string, objects: JsonObject[]): Root => ({
      id: `live ${instance} ${name}`,
      file: "",
      instance,
      basis: "live",
      content: { type: "objects", objects },
      external: "live",
    });
    const named = applications
      .filter((application) => usesRepository(application, repos))
      .map((object) => ({ name: stringAt(object, "metadata", "name") ?? "", object }));
    const undeclared = named
      .filter(({ name }) => !isDeclared(name, instance))
      .map(({ name, object }) => root(name, [typed("Application", object)]));
    return [
      ...undeclared,
      root(
        "",
        projects.map((project) => typed("AppProject", project)),
      ),
    ];
  });
}
