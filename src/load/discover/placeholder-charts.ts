import { Refused } from "../../io/errors.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import type { Sides } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import { getOrCreate } from "../../util/group.ts";
import { joinPath, nameOf } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import { findCluster } from "./destination.ts";
import type { FoundApplication, RootContents } from "./found.ts";
import type { Root } from "./roots.ts";
import type { Scan } from "./scan/scan.ts";

const PLACEHOLDER = /change[-_]?(me|this)|replace[-_]?(me|this)|placeholder|\byour[-_]|\btodo\b|<[\w -]+>/i;

/** A chart that nothing names, and that has no values file for any environment. */
export function isRenderedWithDefaults({ content, file, configured, external }: Root): boolean {
  if (content.type !== "build" || configured || external || nameOf(file) !== "Chart.yaml") return false;
  return !content.application.spec.source?.helm?.valueFiles?.length;
}

/** The Applications that are surely real: their root is no guess, and they use this repository. */
function realApplications(roots: RootContents[]): FoundApplication[] {
  const sure = roots.filter(({ root }) => !isRenderedWithDefaults(root));
  const known = sure.some(
    ({ root, applications }) => root.configured || applications.some(({ reads }) => reads.paths.length),
  );
  return known ? sure.flatMap(({ applications }) => applications) : [];
}

export function hasRealRoots(roots: RootContents[]): boolean {
  return realApplications(roots).length > 0;
}

function isPlaceholderChart(
  { applications, unresolved }: RootContents,
  real: FoundApplication[],
  { files }: Scan,
  repos: Repos,
): boolean {
  const realNames = new Set(real.map(({ object }) => object.metadata.name));
  const realFolders = new Set(real.flatMap(({ reads }) => reads.folders));
  const isOnlyReader = ({ reads }: FoundApplication): boolean =>
    reads.folders.some((folder) => folder && files.isFolder(folder) && !realFolders.has(folder));
  const cluster = ({ object: { spec } }: FoundApplication): string => findCluster(spec.destination, []).name;
  const repeats = (found: FoundApplication, folder: string): boolean =>
    realFolders.has(folder) &&
    real.some((other) => other.reads.folders.includes(folder) && cluster(other) === cluster(found));
  const looksUnfilled = (found: FoundApplication): boolean => {
    const { metadata, spec } = found.object;
    const sources = sourcesOf(found.object);
    const words = [
      metadata.name,
      ...Object.values(spec.destination),
      ...sources.flatMap(({ repoURL, path }) => [repoURL, path]),
    ];
    if (realNames.has(metadata.name) || PLACEHOLDER.test(words.join(" ")) || /^-|-$/.test(metadata.name)) return true;
    return sources.some(({ repoURL, path, targetRevision }) => {
      const folder = joinPath(path ?? "");
      if (!repoURL || (folder && repeats(found, folder))) return true;
      return repos.repositories.moves(repoURL, targetRevision) && !files.isFolder(folder);
    });
  };
  const hasInvalidObject = unresolved.some(
    ({ source, error, isApplication }) => source.type === "object" && !isApplication && error instanceof Refused,
  );
  return !applications.some(isOnlyReader) && (hasInvalidObject || applications.some(looksUnfilled));
}

/**
 * Where the real roots are known, drops each chart whose default values only give unfilled or repeated Applications.
 * The target branch decides, so that a change cannot hide a chart by breaking it.
 */
export function withoutPlaceholderCharts(
  roots: Sides<RootContents[]>,
  scans: Sides<Scan>,
  repos: Repos,
): Sides<RootContents[]> {
  const isPlaceholder = new Map<string, boolean>();
  for (const side of SIDES) {
    const real = realApplications(roots[side]);
    for (const contents of roots[side].filter(({ root }) => isRenderedWithDefaults(root)))
      getOrCreate(
        isPlaceholder,
        contents.root.id,
        () => real.length > 0 && isPlaceholderChart(contents, real, scans[side], repos),
      );
  }
  return eachSide((side) => roots[side].filter(({ root }) => !isPlaceholder.get(root.id)));
}
