import type { Snapshot } from "../../io/git/snapshot.ts";
import { clusterId } from "../../model/ids.ts";
import type { ApplicationInput, Side } from "../../model/inputs/inputs.ts";
import { refKey } from "../../model/kube/ref.ts";
import { uniqueBy } from "../../util/group.ts";
import { Memo } from "../../util/memo.ts";
import { lineageOf } from "../../util/paths.ts";
import { TEXT_FILE } from "../discover/scan/scan.ts";
import type { Candidate } from "./candidate.ts";
import type { ChangedDocument, Search } from "./searches.ts";
import { searchesBehind, searchesFor } from "./searches.ts";

/** Each side's objects by place. Undefined for a side that did not render. */
function documentsOn(input: ApplicationInput, side: Side): Map<string, ChangedDocument> | undefined {
  const version = input[side];
  const render = version?.renders[side];
  if (!version) return new Map();
  if (render?.status !== "rendered") return undefined;
  const cluster = clusterId(input.instance, version.cluster.name);
  return new Map(
    render.documents.map((document) => {
      const namespace = document.ref.namespace || version.object.spec.destination.namespace;
      return [`${cluster} ${refKey({ ...document.ref, namespace })}`, { cluster, namespace, document }];
    }),
  );
}

function changedDocuments(input: ApplicationInput): ChangedDocument[] {
  const before = documentsOn(input, "base");
  const after = documentsOn(input, "head");
  if (!before || !after) return [];
  return [...new Map([...before, ...after])]
    .map(([key, placed]) => ({ ...placed, before: before.get(key)?.document, after: after.get(key)?.document }))
    .filter((changed) => changed.before?.hash !== changed.after?.hash);
}

/** Finds the Applications that a change can meet, by looking through their text instead of rendering them all. */
export class NeighbourFinder {
  readonly #files: Snapshot;
  readonly #texts = new Memo<Promise<[path: string, text: string][]>>();
  readonly #matches = new Memo<Promise<Set<string>>>();

  constructor(files: Snapshot) {
    this.#files = files;
  }

  /** Those that hold a policy, a CRD or a Namespace for what changes, or whose objects it can reach. */
  reachedByChange(candidates: Candidate[]): Promise<Candidate[]> {
    return this.#among(candidates, (clusters) =>
      this.#changes(candidates)
        .filter(({ cluster }) => clusters.has(cluster))
        .flatMap(searchesFor),
    );
  }

  /** Those on which the rendered quotas and policies depend. */
  behindRules(candidates: Candidate[]): Promise<Candidate[]> {
    return this.#among(candidates, () => {
      const namespaces = new Set(this.#changes(candidates).map(({ namespace }) => namespace));
      const rendered = candidates.flatMap(({ input }) => [...(documentsOn(input, "head")?.values() ?? [])]);
      return namespaces.size ? rendered.flatMap((placed) => searchesBehind(placed, namespaces)) : [];
    });
  }

  #changes(candidates: Candidate[]): ChangedDocument[] {
    return candidates.flatMap(({ input }) => (input.selection === "affected" ? changedDocuments(input) : []));
  }

  async #among(candidates: Candidate[], searchesIn: (clusters: ReadonlySet<string>) => Search[]): Promise<Candidate[]> {
    const others = candidates.flatMap((candidate) => {
      const { selection, head, instance } = candidate.input;
      if (selection === "affected" || selection === "neighbour" || !head || head.assumed) return [];
      const paths = candidate.found.head?.reads.paths ?? [];
      return {
        candidate,
        cluster: clusterId(instance, head.cluster.name),
        paths,
        spec: JSON.stringify(head.object.spec),
      };
    });
    if (!others.length) return [];
    const found = new Set<Candidate>();
    for (const { cluster, patterns } of uniqueBy(searchesIn(new Set(others.map((other) => other.cluster))), (search) =>
      JSON.stringify(search),
    )) {
      let fitting = others.filter((other) => other.cluster === cluster && !found.has(other.candidate));
      for (const pattern of patterns) {
        if (!fitting.length) break;
        const expression = new RegExp(pattern, "m");
        const matching = await this.#pathsMatching(expression);
        fitting = fitting.filter(
          ({ paths, spec }) => paths.some((path) => matching.has(path)) || expression.test(spec),
        );
      }
      for (const { candidate } of fitting) found.add(candidate);
    }
    return [...found];
  }

  /** The files whose text matches, and the folders above them. */
  #pathsMatching(expression: RegExp): Promise<Set<string>> {
    return this.#matches.get(expression.source, async () => {
      const texts = await this.#texts.get("", () => {
        const paths = this.#files.files().filter((path) => TEXT_FILE.test(path));
        return Promise.all(
          paths.map(async (path): Promise<[string, string]> => [path, await this.#files.text(path).catch(() => "")]),
        );
      });
      return new Set(texts.flatMap(([path, text]) => (expression.test(text) ? lineageOf(path) : [])));
    });
  }
}
