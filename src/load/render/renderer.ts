import { attempt, type LoadError, NotChecked, Refused } from "../../io/errors.ts";
import type { Snapshot } from "../../io/git/snapshot.ts";
import { withoutPassword } from "../../io/git/url.ts";
import type { Toolchain } from "../../io/tools/toolchain.ts";
import type { Application } from "../../model/argocd/application.ts";
import type { Side } from "../../model/inputs/inputs.ts";
import type { Render, Rendered, RenderFailure, ResolvedSource } from "../../model/inputs/render.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { unique, uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Repos } from "../open/repos.ts";
import { ClusterGuesses, openApis } from "./cluster-guesses.ts";
import { CapabilityLists } from "./core/capabilities.ts";
import { ChartReader } from "./core/chart.ts";
import type { RenderContext } from "./core/context.ts";
import { DocumentPool } from "./core/documents.ts";
import type { ManifestRequest, Recipe } from "./core/source-renderer.ts";
import type { RenderTarget, RepoServer } from "./core/target.ts";
import type { WorkspacePart } from "./core/workspace.ts";
import { lfsPointerIn } from "./lfs.ts";
import { type Plugin, readPlugins } from "./plugin/definition.ts";
import { ReadsIndex } from "./reads.ts";
import type { RecipeResult } from "./recipe-runner.ts";
import { RecipeRunner } from "./recipe-runner.ts";
import { SourceTypes } from "./source-type.ts";
import { type OpenedSource, openSources } from "./sources.ts";

/** The output of one source. */
type Part = Pick<Rendered, "documents" | "unstable" | "placeholders"> &
  Pick<ResolvedSource, "charts"> & {
    missing: UncheckedCause[];
    assumedApis: string[];
    openApis: string[];
    tools: NonNullable<Rendered["tools"]>;
  };

/** Does what repo-server does, for one load. */
export class Renderer {
  readonly context: RenderContext;
  readonly sourceTypes: SourceTypes;
  readonly reads: ReadsIndex;
  readonly #recipes: RecipeRunner;
  readonly #guesses: ClusterGuesses;

  /** `declaredPlugins` are those that the repository defines. */
  constructor(repos: Repos, toolchain: Toolchain, declaredPlugins: readonly Plugin[]) {
    this.context = {
      ...toolchain,
      repos,
      documents: new DocumentPool(toolchain.runtime.limits.objects),
      charts: new ChartReader(toolchain.runtime.limits.downloadBytes),
      capabilities: new CapabilityLists(repos.memo),
    };
    this.sourceTypes = new SourceTypes(this.context, readPlugins(toolchain.runtime), declaredPlugins);
    this.reads = new ReadsIndex(this.context, this.sourceTypes);
    this.#recipes = new RecipeRunner(this.context);
    this.#guesses = new ClusterGuesses(repos);
  }

  /** Renders a spec from one side's files, or from `files`. It never throws for a fault of the Application's. */
  async render(application: Application, side: Side, target: RenderTarget, files?: Snapshot): Promise<Render> {
    const result = await attempt(
      this.#renderSources(withInstanceName(application, target.argocd), side, target, files),
    );
    return result instanceof Error ? failedRender(result) : result;
  }

  /** Fetches all that a render would read, and runs nothing. `missing` says why some of it could not be had. */
  async filesOf(
    application: Application,
    side: Side,
    target: RenderTarget,
  ): Promise<{ parts: WorkspacePart[]; missing: UncheckedCause[] }> {
    const prepare = async (request: ManifestRequest): Promise<Recipe> =>
      (await this.sourceTypes.of(request)).renderer.prepare(request, target, this.context);
    const recipes = await attempt(
      openSources(application, side, this.context.repos).then((opened) =>
        Promise.all(opened.flatMap(({ request }) => request ?? []).map(prepare)),
      ),
    );
    if (recipes instanceof Error) return { parts: [], missing: recipes instanceof NotChecked ? [recipes.cause] : [] };
    return {
      parts: recipes.flatMap(({ workspace }) => workspace.parts()),
      missing: recipes.flatMap(({ missing }) => missing ?? []),
    };
  }

  async #renderSources(
    application: Application,
    side: Side,
    target: RenderTarget,
    files?: Snapshot,
  ): Promise<Rendered> {
    const sources: ResolvedSource[] = [];
    const parts: Part[] = [];
    for (const opened of await openSources(application, side, this.context.repos, files)) {
      const { request, tree } = opened;
      const rendering = request && this.#renderSource(request, target).catch((error) => this.#doubt(error, request));
      const part = rendering && (await (tree.follows === "merge" ? rendering : withoutLocations(rendering)));
      sources.push(resolvedSource(opened, part));
      if (part) parts.push(part);
    }
    const missing = uniqueBy(
      parts.flatMap((part) => part.missing),
      keyOf,
    );
    const assumedApis = parts.flatMap((part) => part.assumedApis);
    const open = unique(parts.flatMap((part) => part.openApis));
    return {
      status: "rendered",
      documents: parts.flatMap(({ documents }) => documents),
      sources,
      unstable: parts.flatMap(({ unstable }) => unstable),
      placeholders: parts.some(({ placeholders }) => placeholders),
      tools: parts.flatMap(({ tools }) => tools.map(({ name, version }) => ({ name, version }))),
      ...(assumedApis.length > 0 && { assumedApis }),
      ...(open.length > 0 && { openApis: open }),
      ...(missing.length > 0 && { partial: missing }),
    };
  }

  /**
   * Turns a failure into "not checked" if it read a Git LFS pointer. repo-server may fetch the real file, with
   * `enableLfs`.
   */
  async #doubt(error: unknown, request: ManifestRequest): Promise<never> {
    if (!(error instanceof Refused)) throw error;
    const { renderer } = await this.sourceTypes.of(request);
    const paths = await attempt(renderer.reads(request, this.context));
    const path = paths instanceof Error ? undefined : await lfsPointerIn(paths, request.files);
    throw path ? new NotChecked({ kind: "git-lfs", path }) : error;
  }

  async #renderSource(request: ManifestRequest, target: RenderTarget): Promise<Part> {
    const { renderer } = await this.sourceTypes.of(request);
    const prepare = (cluster: RenderTarget): Promise<Recipe> => renderer.prepare(request, cluster, this.context);
    const recipe = await prepare(target);
    const { missing = [], placeholders = false, charts = [], clusterChecks } = recipe;
    const first = await this.#recipes.run(recipe);
    if ("status" in first && missing[0]) throw new NotChecked(missing[0]);
    const retry = async (cluster: RenderTarget): Promise<RecipeResult> => this.#recipes.run(await prepare(cluster));
    const { result, assumedApis } =
      "status" in first && clusterChecks
        ? await this.#guesses.reconsider(first, clusterChecks, request, target, retry)
        : { result: first, assumedApis: [] };
    if ("status" in result) throw errorOf(result, recipe);
    this.context.documents.checkCount(result.documents.length);
    const open = clusterChecks ? await openApis(clusterChecks, request, target, this.context.repos.memo) : [];
    const apis = { assumedApis, openApis: open.filter((api) => !assumedApis.includes(api)) };
    return { ...result, ...apis, missing, placeholders, charts, tools: recipe.tools ?? [] };
  }
}

/** Tells whether a tool's failure is one that Argo CD would have too. */
function errorOf({ message, location, cause }: RenderFailure, recipe: Recipe): LoadError {
  const ourFault = recipe.ourFault?.(message);
  if (ourFault) return new NotChecked(ourFault);
  const mayNeedValues = recipe.needsPlainValues?.(message) ?? !/parse error|Failed to unmarshal/.test(message);
  if (recipe.placeholders && mayNeedValues) return new NotChecked({ kind: "encrypted-values", output: message });
  return new Refused(message, location, cause);
}

/** To repo-server, an Application outside Argo CD's own namespace is `NAMESPACE_NAME`. */
function withInstanceName(application: Application, argocd: RepoServer): Application {
  const { name, namespace } = application.metadata;
  if (!namespace || !argocd.namespace || namespace === argocd.namespace) return application;
  return { ...application, metadata: { ...application.metadata, name: `${namespace}_${name}` } };
}

/** A place in another repository or revision cannot be annotated in the pull request. */
async function withoutLocations(rendering: Promise<Part>): Promise<Part> {
  const part = await rendering.catch((error) => {
    throw error instanceof Refused ? new Refused(error.message, undefined, error.cause) : error;
  });
  return { ...part, documents: part.documents.map(({ origin: _, ...document }) => document) };
}

function resolvedSource({ source, tree }: OpenedSource, part: Part | undefined): ResolvedSource {
  return {
    repoURL: withoutPassword(source.repoURL),
    targetRevision: source.targetRevision ?? "",
    revision: tree.revision,
    follows: tree.follows,
    charts: source.chart ? [{ name: source.chart, version: tree.revision }] : (part?.charts ?? []),
  };
}

function failedRender(error: LoadError): Render {
  if (error instanceof NotChecked) return { status: "unchecked", cause: error.cause };
  return { status: "failed", cause: error.cause, message: withoutPassword(error.message), location: error.location };
}
