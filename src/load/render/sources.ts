import { Refused } from "../../io/errors.ts";
import type { Snapshot } from "../../io/git/snapshot.ts";
import type { Tree } from "../../io/remote/repositories.ts";
import { isConstraint } from "../../io/remote/versions.ts";
import { type Application, sourcesOf } from "../../model/argocd/application.ts";
import type { Source } from "../../model/argocd/source.ts";
import type { Side } from "../../model/inputs.ts";
import { escapes, joinPath, lineageOf } from "../../util/paths.ts";
import type { Session } from "../session.ts";
import type { Job } from "./job.ts";
import { withOverrides } from "./source-type.ts";
import { refuseSubmodule } from "./workspace.ts";

export function isGitSource({ chart, repoURL }: Source): boolean {
  return !chart && !repoURL.startsWith("oci://");
}

/** Among several sources, one with neither path nor chart only lends its files to the others. */
export function renders(source: Source, { spec }: Application): boolean {
  return !spec.sources?.length || Boolean(source.path || source.chart) || source.repoURL.startsWith("oci://");
}

export async function openSource(source: Source, side: Side, session: Session): Promise<Tree> {
  const { repoURL, chart, targetRevision = "" } = source;
  if (isGitSource(source)) return session.repositories.open(repoURL, targetRevision, side);
  const isArtifact = repoURL.startsWith("oci://");
  const { files, version } = await (chart && !isArtifact
    ? session.downloads.chart(repoURL, chart, targetRevision)
    : session.downloads.artifact(repoURL, targetRevision));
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
export async function jobOf(
  application: Application,
  source: Source,
  { files, revision }: Pick<Tree, "files" | "revision">,
  refs: ReadonlyMap<string, Snapshot>,
  side: Side,
): Promise<Job> {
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
