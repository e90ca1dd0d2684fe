import { type Application, applicationSchema, sourcesOf } from "../../model/argocd/application.ts";
import { type Source, sourceSchema } from "../../model/argocd/source.ts";
import { at, type JsonObject, objectAt, stringAt } from "../../model/json.ts";
import type { Document } from "../../model/kube/document.ts";
import { manifestOf } from "../../model/kube/document.ts";
import { code } from "../../model/prose.ts";
import { Memo } from "../../util/memo.ts";
import { joinPath, matchesAny } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import { parseObject } from "../render/core/parse.ts";

export const HYDRATED = "syncplan/hydrated";

/** A hydrator renders the dry source into the sync branch. So the dry source is planned, unless that branch is the target. */
function withHydrator(manifest: JsonObject, { repositories }: Repos): JsonObject {
  const spec = objectAt(manifest, "spec");
  if (!spec.sourceHydrator) return manifest;
  const { drySource, syncSource, hydrateTo } = objectAt(spec, "sourceHydrator");
  const repoURL = stringAt(drySource, "repoURL") ?? "";
  const branch = stringAt(syncSource, "targetBranch") ?? "";
  const synced = { repoURL, targetRevision: branch, path: at(syncSource, "path") };
  if (repositories.moves(repoURL, branch)) return { ...manifest, spec: { ...spec, source: synced, sources: null } };
  const staging = stringAt(hydrateTo, "targetBranch");
  const note = staging
    ? `The hydrator writes to ${code(staging)}, so the sync shown starts only once that is merged into ${code(branch)}.`
    : `The hydrator is taken to write this change to ${code(branch)}, from where it syncs.`;
  const syncPolicy = { ...objectAt(spec, "syncPolicy"), ...(staging && { automated: null }) };
  return annotate({ ...manifest, spec: { ...spec, source: drySource, sources: null, syncPolicy } }, note);
}

function annotate(manifest: JsonObject, note: string): JsonObject {
  const metadata = objectAt(manifest, "metadata");
  return {
    ...manifest,
    metadata: { ...metadata, annotations: { ...objectAt(metadata, "annotations"), [HYDRATED]: note } },
  };
}

/** A source on a branch that CI renders from the target branch is planned from what CI renders. */
function withRenderedBranches(application: Application, { config, repositories, subject }: Repos): Application {
  let note: string | undefined;
  const swap = (source: Source): Source => {
    const path = joinPath(source.path ?? "");
    const rule = config.renderedBranches.find(
      (one) => matchesAny([one.branch], source.targetRevision ?? "") && matchesAny([one.path], path || "."),
    );
    const applies = subject.targetBranch === subject.defaultBranch && repositories.isOwn(source.repoURL);
    if (!rule || !applies || repositories.moves(source.repoURL, source.targetRevision)) return source;
    note = `CI is taken to render this change into ${code(source.targetRevision ?? "")}, from where it syncs.`;
    const words: Record<string, string> = { name: application.metadata.name, path };
    const text = JSON.stringify(rule.source).replace(/\{(name|path)\}/g, (_, word) =>
      JSON.stringify(words[word]).slice(1, -1),
    );
    return sourceSchema.parse({ ...JSON.parse(text), repoURL: source.repoURL, targetRevision: subject.targetBranch });
  };
  const sources = sourcesOf(application).map(swap);
  if (!note) return application;
  const { metadata, spec } = application;
  const swapped = spec.sources?.length ? { sources } : { source: sources[0] };
  return {
    metadata: { ...metadata, annotations: { ...metadata.annotations, [HYDRATED]: note } },
    spec: { ...spec, ...swapped },
  };
}

/** An Application with the sources from which this repository's changes reach it. Throws `Refused`. */
function parseApplication(manifest: JsonObject, repos: Repos): Application {
  const what = `Application "${stringAt(manifest, "metadata", "name") ?? ""}"`;
  return withRenderedBranches(parseObject(applicationSchema, withHydrator(manifest, repos), what), repos);
}

/** Gives the same object for the same manifest, so that both sides share the Applications that are unchanged. */
export class ApplicationParser {
  readonly #repos: Repos;
  readonly #parsed = new Memo<Application>();

  constructor(repos: Repos) {
    this.#repos = repos;
  }

  /** Throws `Refused`. */
  rendered(document: Document): Application {
    return this.#parsed.get(document.hash, () => parseApplication(manifestOf(document), this.#repos));
  }

  /** Throws `Refused`. */
  generated(manifest: JsonObject): Application {
    return this.#parsed.get(JSON.stringify(manifest), () => parseApplication(manifest, this.#repos));
  }
}
