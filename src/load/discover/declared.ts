import { type Application, applicationSchema, sourcesOf } from "../../model/argocd/application.ts";
import { type Source, sourceSchema } from "../../model/argocd/source.ts";
import { unsupportedIn } from "../../model/argocd/support.ts";
import type { RenderedBranch } from "../../model/inputs/assumption.ts";
import { at, type JsonObject, objectAt, stringAt } from "../../model/json.ts";
import type { Document } from "../../model/kube/document.ts";
import { manifestOf } from "../../model/kube/document.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo } from "../../util/memo.ts";
import { joinPath, matchesAny } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import { parseObject } from "../render/core/parse.ts";
import type { ParsedApplication } from "./found.ts";
import { type ReadScope, readScopeOfManifest } from "./read-scope.ts";

/** A hydrator renders the dry source into the sync branch. So the dry source is planned, unless that branch is the target. */
function withHydrator(
  manifest: JsonObject,
  { repositories }: Repos,
): { manifest: JsonObject; renderedBranch?: RenderedBranch } {
  const spec = objectAt(manifest, "spec");
  const { drySource, syncSource, hydrateTo } = objectAt(spec, "sourceHydrator");
  const repoURL = stringAt(syncSource, "repoURL") || (stringAt(drySource, "repoURL") ?? "");
  const branch = stringAt(syncSource, "targetBranch") ?? "";
  const synced = { repoURL, targetRevision: branch, path: at(syncSource, "path") };
  if (repositories.moves(repoURL, branch))
    return { manifest: { ...manifest, spec: { ...spec, source: synced, sources: null } } };
  const staging = stringAt(hydrateTo, "targetBranch");
  const syncPolicy = { ...objectAt(spec, "syncPolicy"), ...(staging && { automated: null }) };
  return {
    manifest: { ...manifest, spec: { ...spec, source: drySource, sources: null, syncPolicy } },
    renderedBranch: { kind: "rendered-branch", by: "hydrator", branch, staging },
  };
}

/** A source on a branch that CI renders from the target branch is planned from what CI renders. */
function withRenderedBranches(application: Application, { config, repositories, subject }: Repos): ParsedApplication {
  let renderedBranch: RenderedBranch | undefined;
  const swap = (source: Source): Source => {
    const path = joinPath(source.path ?? "");
    const rule = config.renderedBranches.find(
      (one) => matchesAny([one.branch], source.targetRevision ?? "") && matchesAny([one.path], path || "."),
    );
    const applies = subject.targetBranch === subject.defaultBranch && repositories.isOwn(source.repoURL);
    if (!rule || !applies || repositories.moves(source.repoURL, source.targetRevision)) return source;
    renderedBranch = { kind: "rendered-branch", by: "ci", branch: source.targetRevision ?? "" };
    const words: Record<string, string> = { name: application.metadata.name, path };
    const text = JSON.stringify(rule.source).replace(/\{(name|path)\}/g, (_, word) =>
      JSON.stringify(words[word]).slice(1, -1),
    );
    return sourceSchema.parse({ ...JSON.parse(text), repoURL: source.repoURL, targetRevision: subject.targetBranch });
  };
  const sources = sourcesOf(application).map(swap);
  if (!renderedBranch) return { object: application };
  const { spec } = application;
  const swapped = spec.sources?.length ? { sources } : { source: sources[0] };
  return { object: { ...application, spec: { ...spec, ...swapped } }, renderedBranch };
}

/** `written` is the manifest before a hydrator's source was swapped in. Throws `Refused`. */
function applicationOf(manifest: JsonObject, written = manifest): Application {
  const what = `Application "${stringAt(manifest, "metadata", "name") ?? ""}"`;
  return parseObject(applicationSchema, { ...manifest, unsupported: unsupportedIn("Application", written) }, what);
}

/** `id` names the manifest's content. Throws `Refused`. */
function parseApplication(id: string, read: () => JsonObject, repos: Repos): ParsedApplication {
  // With a hydrator, the result depends on the target branch too.
  const plain = repos.memo.get("application", id, () => {
    const manifest = read();
    return at(manifest, "spec", "sourceHydrator") ? undefined : applicationOf(manifest);
  });
  if (plain) return withRenderedBranches(plain, repos);
  const written = read();
  const { manifest, renderedBranch } = withHydrator(written, repos);
  const object = applicationOf(manifest, written);
  return renderedBranch ? { object, renderedBranch } : withRenderedBranches(object, repos);
}

/** Gives the same object for the same manifest, so that both sides share the Applications that are unchanged. */
export class ApplicationParser {
  readonly #repos: Repos;
  readonly #parsed = new Memo<ParsedApplication>();
  readonly #scopes = new Memo<ReadScope>();

  constructor(repos: Repos) {
    this.#repos = repos;
  }

  /** It is shared between callers. */
  manifestOf(document: Document): JsonObject {
    return this.#repos.memo.get("manifest", document.hash, () => manifestOf(document));
  }

  scopeOf(document: Document): ReadScope {
    return this.#scopes.get(document.hash, () => readScopeOfManifest(this.manifestOf(document), this.#repos));
  }

  /** Throws `Refused`. */
  rendered(document: Document): ParsedApplication {
    return this.#parsed.get(document.hash, () =>
      parseApplication(document.hash, () => manifestOf(document), this.#repos),
    );
  }

  /** Throws `Refused`. */
  generated(manifest: JsonObject): ParsedApplication {
    const id = keyOf(manifest);
    return this.#parsed.get(id, () => parseApplication(id, () => manifest, this.#repos));
  }
}
