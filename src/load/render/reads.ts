import { attempt } from "../../io/errors.ts";
import { Snapshot } from "../../io/git/snapshot.ts";
import { type Application, sourcesOf } from "../../model/argocd/application.ts";
import type { Source } from "../../model/argocd/source.ts";
import type { Side } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import { getOrCreate, unique } from "../../util/group.ts";
import { joinPath, lineageOf, parentOf } from "../../util/paths.ts";
import type { RenderContext } from "./core/context.ts";
import { namedPaths } from "./helm/values.ts";
import { KUSTOMIZATION_FILES } from "./kustomize/references.ts";
import { overrideFiles } from "./overrides.ts";
import type { SourceType, SourceTypes } from "./source-type.ts";
import { isGitSource, manifestRequest, refSources, renders, variablesOf } from "./sources.ts";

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

const READ_LISTS = ["paths", "pinned"] as const;
type ReadList = (typeof READ_LISTS)[number];

const DECIDES_TYPE = [...KUSTOMIZATION_FILES, "Chart.yaml"];

/** Adds what links lead to, and each submodule that holds one of the paths but could not be fetched. */
function widened(paths: string[], files: Snapshot): string[] {
  const reached = files.withLinkTargets(paths);
  const folders = unique(reached.map(parentOf)).flatMap((folder) => lineageOf(folder));
  return unique([...reached, ...folders.filter((folder) => files.entry(folder)?.type === "submodule")]);
}

/** Works out what each Application reads, once for each side. */
export class ReadsIndex {
  readonly #context: RenderContext;
  readonly #sourceTypes: SourceTypes;
  readonly #known = eachSide(() => new Map<Application, Promise<Reads>>());

  constructor(context: RenderContext, sourceTypes: SourceTypes) {
    this.#context = context;
    this.#sourceTypes = sourceTypes;
  }

  of(application: Application, side: Side): Promise<Reads> {
    return getOrCreate(this.#known[side], application, async () => {
      const unchanged = side === "head" ? await this.#sameAsBase(application) : undefined;
      return unchanged ?? this.#inspect(application, side);
    });
  }

  /** Reuses the base side's result, if the change only edits files and the Application read none of them. */
  async #sameAsBase(application: Application): Promise<Reads | undefined> {
    const { changes } = this.#context.repos;
    if (!changes.onlyEdits) return undefined;
    const before = await this.of(application, "base");
    const edited = changes.within(before.paths, before.pinned, this.#sourceTypes.hasPlugins ? before.folders : []);
    return edited.length ? undefined : before;
  }

  async #inspect(application: Application, side: Side): Promise<Reads> {
    const { files } = this.#context.repos.subject.trees[side];
    const lists: Record<ReadList, string[][]> = { paths: [], pinned: [] };
    const folders: string[] = [];
    const types: Reads["types"] = [];
    for (const source of sourcesOf(application).filter((one) => renders(one, application))) {
      for (const list of READ_LISTS) lists[list].push(this.#borrowedPaths(application, source, side, list));
      const list = this.#listFor(source);
      if (!list) continue;
      const folder = joinPath(source.path ?? "");
      const own = await attempt(this.#ownPaths(application, source, side, types));
      // When we cannot look inside, all of the folder counts.
      lists[list].push(own instanceof Error ? [folder] : own);
      folders.push(files.resolve(folder)?.path ?? folder);
    }
    return { paths: widened(lists.paths.flat(), files), pinned: widened(lists.pinned.flat(), files), folders, types };
  }

  /** Undefined for a source in another repository. */
  #listFor(source: Source): ReadList | undefined {
    const { repositories } = this.#context.repos;
    if (!isGitSource(source) || !repositories.isOwn(source.repoURL)) return undefined;
    return repositories.moves(source.repoURL, source.targetRevision) ? "paths" : "pinned";
  }

  /** The files of each `$ref` source: this repository's if its reads go on `list`, and else none. */
  #refs(application: Application, files: Snapshot, list: ReadList | undefined): Map<string, Snapshot> {
    return new Map(
      refSources(application).map(([name, lender]) => [name, this.#listFor(lender) === list ? files : Snapshot.of([])]),
    );
  }

  /** The values files that a source takes from a `$ref` to this repository. */
  #borrowedPaths(application: Application, source: Source, side: Side, list: ReadList): string[] {
    const { files, revision } = this.#context.repos.subject.trees[side];
    const refs = this.#refs(application, files, list);
    if (![...refs.values()].includes(files)) return [];
    const variables = variablesOf(application, source, revision);
    return namedPaths({ source, files: Snapshot.of([]), path: "", refs, variables }, files);
  }

  /** Adds the source's type to `types` as soon as it is known, since finding its paths may still fail. */
  async #ownPaths(application: Application, source: Source, side: Side, types: Reads["types"]): Promise<string[]> {
    const tree = this.#context.repos.subject.trees[side];
    const refs = this.#refs(application, tree.files, this.#listFor(source));
    const request = await manifestRequest(application, source, tree, refs, side);
    const { renderer, ...type } = await this.#sourceTypes.of(request);
    types.push(type);
    return [
      ...(await renderer.reads(request, this.#context)),
      ...overrideFiles(request),
      // Its override file has this name if it lives outside Argo CD's own namespace.
      joinPath(request.path, `.argocd-source-${application.metadata.namespace}_${application.metadata.name}.yaml`),
      ...DECIDES_TYPE.map((name) => joinPath(request.path, name)),
      ...(tree.files.resolve(joinPath(source.path ?? ""))?.links ?? []),
    ];
  }
}
