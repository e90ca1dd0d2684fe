import { attempt } from "../../io/errors.ts";
import { Snapshot } from "../../io/git/snapshot.ts";
import { type Application, sourcesOf } from "../../model/argocd/application.ts";
import type { Source } from "../../model/argocd/source.ts";
import type { Side } from "../../model/inputs.ts";
import { joinPath, lineageOf } from "../../util/paths.ts";
import type { Session } from "../session.ts";
import { namedPaths } from "./helm/values.ts";
import { KUSTOMIZATION_FILES } from "./kustomize/references.ts";
import { overrideFiles, type SourceType, sourceTypeOf } from "./source-type.ts";
import { isGitSource, jobOf, refSources, renders, variablesOf } from "./sources.ts";

/** What an Application reads of the repository under review, told without running or fetching anything. */
export interface Reads {
  /** Files and folders, there or not, of the sources that move with the merge. */
  paths: string[];
  /** The same, for its sources that follow another revision of this repository. */
  pinned: string[];
  /** Its sources' folders here, whatever the revision. */
  folders: string[];
  types: Omit<SourceType, "renderer">[];
}

const DECIDES_TYPE = [...KUSTOMIZATION_FILES, "Chart.yaml"];

export function readsOf(application: Application, side: Side, session: Session): Promise<Reads> {
  const reads =
    session.reads[side].get(application) ??
    (side === "head" ? readsAtHead(application, session) : inspectSources(application, side, session));
  session.reads[side].set(application, reads);
  return reads;
}

/** Where a change only edits files, an Application that read none of them reads the same as before. */
async function readsAtHead(application: Application, session: Session): Promise<Reads> {
  const { changes, plugins } = session;
  const before = changes.onlyEdits ? await readsOf(application, "base", session) : undefined;
  const isSame = before && !changes.within(before.paths, before.pinned, plugins.length ? before.folders : []).length;
  return isSame ? before : inspectSources(application, "head", session);
}

async function inspectSources(application: Application, side: Side, session: Session): Promise<Reads> {
  const { repositories, subject } = session;
  const tree = subject.trees[side];
  const isOwn = (source: Source): boolean => isGitSource(source) && repositories.isOwn(source.repoURL);
  const moves = (source: Source): boolean => isOwn(source) && repositories.moves(source.repoURL, source.targetRevision);
  const reads: Reads = { paths: [], pinned: [], folders: [], types: [] };
  const lenders = refSources(application);

  for (const source of sourcesOf(application).filter((one) => renders(one, application))) {
    const elsewhere = lenders.length ? Snapshot.of([]) : tree.files;
    for (const [list, counts] of [
      [reads.paths, moves],
      [reads.pinned, (one: Source) => isOwn(one) && !moves(one)],
    ] as const) {
      if (!lenders.some(([, lender]) => counts(lender))) continue;
      const refs = new Map(lenders.map(([name, lender]) => [name, counts(lender) ? tree.files : elsewhere]));
      const variables = variablesOf(application, source, tree.revision);
      list.push(...namedPaths({ source, files: elsewhere, path: "", refs, variables }, tree.files));
    }
    if (!isOwn(source)) continue;
    const folder = joinPath(source.path ?? "");
    const inspect = async (): Promise<string[]> => {
      const refs = new Map(
        lenders.map(([name, lender]) => [
          name,
          moves(lender) === moves(source) && isOwn(lender) ? tree.files : elsewhere,
        ]),
      );
      const job = await jobOf(application, source, tree, refs, side);
      const { renderer, ...type } = await sourceTypeOf(job, session);
      reads.types.push(type);
      const deciding = [...overrideFiles(job), ...DECIDES_TYPE.map((name) => joinPath(job.path, name))];
      return [...(await renderer.reads(job, session)), ...deciding, ...(tree.files.resolve(folder)?.links ?? [])];
    };
    const paths = await attempt(inspect());
    const submodules = lineageOf(folder).filter((path) => tree.files.entry(path)?.type === "submodule");
    // When we cannot look inside, all of the folder counts.
    const list = moves(source) ? "paths" : "pinned";
    reads[list] = reads[list].concat(paths instanceof Error ? [folder, ...submodules] : paths);
    reads.folders.push(tree.files.resolve(folder)?.path ?? folder);
  }
  return { ...reads, paths: tree.files.reach(reads.paths), pinned: tree.files.reach(reads.pinned) };
}
