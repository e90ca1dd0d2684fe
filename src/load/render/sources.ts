import { Refused } from "../../io/errors.ts";
import type { Snapshot } from "../../io/git/snapshot.ts";
import { repositoryId } from "../../io/git/url.ts";
import type { Tree } from "../../io/remote/repositories.ts";
import { isConstraint } from "../../io/remote/versions.ts";
import { type Application, sourcesOf } from "../../model/argocd/application.ts";
import type { Source } from "../../model/argocd/source.ts";
import type { Side } from "../../model/inputs/inputs.ts";
import { escapes, joinPath, lineageOf } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import type { ManifestRequest } from "./core/source-renderer.ts";
import { refuseSubmodule } from "./core/workspace.ts";
import { withOverrides } from "./overrides.ts";

export function isGitSource({ chart, repoURL }: Source): boolean {
  return !chart && !repoURL.startsWith("oci://");
}

/** Among several sources, one with neither path nor chart only lends its files to the others. */
export function renders(source: Source, { spec }: Application): boolean {
  return !spec.sources?.length || Boolean(source.path || source.chart) || source.repoURL.startsWith("oci://");
}

async function openTree(source: Source, side: Side, { repositories, downloads }: Repos): Promise<Tree> {
  const { repoURL, chart, targetRevision = "" } = source;
  if (isGitSource(source)) return repositories.open(repoURL, targetRevision, side, source.tagPrefix);
  const isArtifact = repoURL.startsWith("oci://");
  const { files, version } = await (chart && !isArtifact
    ? downloads.chart(repoURL, chart, targetRevision, source.helm?.passCredentials)
    : downloads.artifact(repoURL, targetRevision));
  const floats = isConstraint(targetRevision) || /^(latest)?$/.test(targetRevision);
  return { files, revision: version, follows: floats ? "floating" : "pinned" };
}

export function variablesOf({ metadata, spec }: Application, source: Source, revision: string): Record<string, string> {
  return {
    ARGOCD_APP_NAME: metadata.name,
    ARGOCD_APP_NAMESPACE: spec.destination.namespace,
    ARGOCD_APP_PROJECT_NAME: spec.project,
    ARGOCD_APP_REVISION: revision,
    ARGOCD_APP_REVISION_SHORT: revision.slice(0, 7),
    ARGOCD_APP_REVISION_SHORT_8: revision.slice(0, 8),
    ARGOCD_APP_SOURCE_REPO_URL: source.repoURL,
    ARGOCD_APP_SOURCE_PATH: source.path ?? "",
    ARGOCD_APP_SOURCE_TARGET_REVISION: source.targetRevision ?? "",
  };
}

/** The sources that others can name as `$ref`. */
export function refSources(application: Application): [string, Source][] {
  return sourcesOf(application).flatMap((source): [string, Source][] =>
    source.ref ? [[`$${source.ref}`, source]] : [],
  );
}

/** Throws `Refused` when the path is not a folder of the tree. */
export async function manifestRequest(
  application: Application,
  source: Source,
  { files, revision }: Pick<Tree, "files" | "revision">,
  refs: ReadonlyMap<string, Snapshot>,
  side: Side,
): Promise<ManifestRequest> {
  const written = source.chart ? "" : (source.path ?? "");
  const refuse = (why: string): Refused => new Refused(`${written}: app path ${why}`, undefined, "path");
  if (written.startsWith("/")) throw refuse("is absolute");
  const path = escapes(joinPath(written)) ? undefined : files.resolve(joinPath(written))?.path;
  if (path === undefined) throw refuse("outside root");
  if (!files.isFolder(path)) {
    for (const folder of lineageOf(path)) refuseSubmodule(files, folder);
    throw refuse(files.entry(path) ? "is not a directory" : "does not exist");
  }
  return withOverrides({ source, files, path, refs, side, variables: variablesOf(application, source, revision) });
}

function checkRef(name: string, lender: Source, borrower: Source, trees: Map<Source, Tree>): void {
  const { valueFiles = [], fileParameters = [] } = borrower.helm ?? {};
  if (![...valueFiles, ...fileParameters.map(({ path }) => path)].some((path) => path.startsWith(`${name}/`))) return;
  if (lender.chart)
    throw new Refused(
      "source has a 'chart' field defined, but Helm charts are not yet not supported for 'ref' sources",
    );
  const isSameRepository = isGitSource(borrower) && repositoryId(lender.repoURL) === repositoryId(borrower.repoURL);
  if (isSameRepository && trees.get(lender)?.revision !== trees.get(borrower)?.revision) {
    throw new Refused(
      `cannot reference a different revision of the same repository (${name} references "${lender.targetRevision}")`,
    );
  }
}

export interface OpenedSource {
  source: Source;
  tree: Tree;
  /** Absent for a source that only lends its files. */
  request?: ManifestRequest;
}

/** Fetches the files of each source. `files` stands in for the side's own snapshot. Throws `LoadError`. */
export async function openSources(
  application: Application,
  side: Side,
  repos: Repos,
  files?: Snapshot,
): Promise<OpenedSource[]> {
  const sources = sourcesOf(application);
  if (!sources.length)
    throw new Refused("spec.source.repoURL and either spec.source.path or spec.source.chart are required");
  const trees = new Map<Source, Tree>();
  const refs = new Map<string, Snapshot>();
  for (const source of sources) {
    const found = await openTree(source, side, repos);
    const tree = files && found.follows === "merge" ? { ...found, files } : found;
    trees.set(source, tree);
    if (source.ref) refs.set(`$${source.ref}`, tree.files);
  }
  const opened: OpenedSource[] = [];
  for (const [source, tree] of trees) {
    for (const [name, lender] of refSources(application)) checkRef(name, lender, source, trees);
    const request = renders(source, application)
      ? await manifestRequest(application, source, tree, refs, side)
      : undefined;
    opened.push({ source, tree, request });
  }
  return opened;
}
