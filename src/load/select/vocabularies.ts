import type { Snapshot } from "../../io/git/snapshot.ts";
import type { Application } from "../../model/argocd/application.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import type { Source } from "../../model/argocd/source.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo } from "../../util/memo.ts";
import { contentsOf } from "../render/core/workspace.ts";
import type { Renderer } from "../render/renderer.ts";
import type { Candidate } from "./candidate.ts";
import { Vocabulary } from "./vocabulary.ts";
/** Reads what Applications' files spell, each file once. */
export class Vocabularies {
  /** Those whose remote files could not all be had, and why. */
  readonly unsearched = new Map<Candidate["found"], UncheckedCause[]>();
  readonly #renderer: Renderer;
  readonly #parts = new Memo<Promise<Vocabulary>>();

  constructor(renderer: Renderer) {
    this.#renderer = renderer;
  }

  async of({ found, destinations }: Candidate): Promise<Vocabulary[]> {
    if (!found.head || !destinations.head) return [];
    const { object, reads } = found.head;
    const { subject, repositories } = this.#renderer.context.repos;
    const { files } = subject.trees.head;
    const own = await Promise.all(
      reads.paths
        .filter((path) => files.entry(path))
        .map((path) => this.#parts.get(`own ${path}`, () => vocabularyAt(files, path))),
    );
    const sources = sourcesOf(object);
    const isRemote = ({ repoURL, targetRevision }: Source): boolean =>
      !repositories.isOwn(repoURL) || !repositories.moves(repoURL, targetRevision);
    if (!sources.some(isRemote) && !own.some(({ fetches }) => fetches)) return [specVocabulary(object), ...own];
    const { parts, missing } = await this.#renderer.filesOf(object, "head", destinations.head.target);
    if (missing.length) this.unsearched.set(found, missing);
    const fetched = parts.map(({ key, read }) => this.#parts.get(key, async () => Vocabulary.of(await read())));
    return [specVocabulary(object), ...own, ...(await Promise.all(fetched))];
  }
}

function vocabularyAt(files: Snapshot, path: string): Promise<Vocabulary> {
  const read = async (): Promise<Vocabulary> => Vocabulary.of(await contentsOf(files, path));
  // It depends on the files' names too.
  const paths = files.files(path);
  return files.derive(`vocabulary ${keyOf(paths)}`, paths, read);
}

/** Its destination, its inline values, and the Namespace that Argo CD labels for it. */
function specVocabulary(application: Application): Vocabulary {
  const { destination, syncPolicy } = application.spec;
  const options = sourcesOf(application).map(({ helm, kustomize, plugin, directory }) => [
    helm,
    kustomize,
    plugin,
    directory,
  ]);
  const namespace = syncPolicy?.managedNamespaceMetadata ? "kind: Namespace" : "";
  const text = JSON.stringify([destination.namespace, application.metadata.name, options]);
  return new Vocabulary([text.replaceAll("\\n", "\n"), namespace]);
}
