import { loadKubernetesApi } from "../../io/kubernetes.ts";
import { clusterId } from "../../model/ids.ts";
import type { ApplicationInput, Side } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import { bothSides } from "../../model/inputs/sides.ts";
import type { ManifestReach, Place } from "../../model/kube/reach.ts";
import { placeKey } from "../../model/kube/reach.ts";
import { admissionOf, passedOnBy, placedIn, reachOfChange } from "../../predict/index.ts";
import type { ContentMemo } from "../../util/content-memo.ts";
import { getOrCreate, groupBy } from "../../util/group.ts";
import type { Candidate } from "./candidate.ts";
import type { Vocabularies } from "./vocabularies.ts";
import type { Search } from "./vocabulary.ts";
import { matches, searchesForAffected, searchesForWriters, type Vocabulary } from "./vocabulary.ts";

/** A search among the Applications of one cluster. */
type ClusterSearch = Search & { cluster: string };

/** An Application that is not rendered yet. */
interface Unrendered {
  candidate: Candidate;
  cluster: string;
  vocabularies: Vocabulary[];
}

/** One side's objects by cluster and key. Undefined for a side that did not render. */
async function manifestsOn(
  input: ApplicationInput,
  side: Side,
  memo: ContentMemo,
): Promise<Map<string, PlacedManifest> | undefined> {
  const version = input[side];
  const render = version?.renders[side];
  if (!version) return new Map();
  if (render?.status !== "rendered") return undefined;
  const cluster = clusterId(input.instance, version.cluster.name);
  const { kubernetesVersion } = version.cluster;
  const api = await loadKubernetesApi(kubernetesVersion, memo);
  const manifests = placedIn(api, version.object.spec.destination.namespace, render.documents);
  return new Map(manifests.map((manifest) => [`${cluster} ${manifest.key}`, { cluster, manifest }]));
}

interface PlacedManifest {
  cluster: string;
  manifest: ReturnType<typeof placedIn>[number];
}

/** The places that the change to one Application reads and writes, in the clusters for which `isWanted`. */
async function* reachOfApplication(
  input: ApplicationInput,
  isWanted: (cluster: string) => boolean,
  memo: ContentMemo,
): AsyncGenerator<ManifestReach & { cluster: string }> {
  const clusters = SIDES.flatMap((side) => input[side] ?? []).map(({ cluster }) =>
    clusterId(input.instance, cluster.name),
  );
  if (!clusters.some(isWanted)) return;
  const { base: before, head: after } = await bothSides((side) => manifestsOn(input, side, memo));
  if (!before || !after) return;
  for (const [key, { cluster, manifest }] of new Map([...before, ...after])) {
    const [old, now] = [before.get(key)?.manifest, after.get(key)?.manifest];
    if (!now?.isSameTextAs(old)) yield { cluster, ...reachOfChange(old, now) };
    // An unchanged object may still be sent, as a hook or by server-side apply, so its admission matters.
    else yield { cluster, reads: admissionOf(manifest.ref), writes: [] };
  }
}

/** Finds the Applications that a change can meet, by looking through their files instead of rendering them all. */
export class NeighbourFinder {
  readonly vocabularies: Vocabularies;
  readonly #memo: ContentMemo;
  /** The places that the change reads, each with its cluster. */
  readonly #read = new Set<string>();
  #unrendered: Unrendered[] = [];

  constructor(vocabularies: Vocabularies, memo: ContentMemo) {
    this.#memo = memo;
    this.vocabularies = vocabularies;
  }

  /** The unchanged Applications that may write what the change reads, or may depend on what it writes. */
  async reachedByChange(candidates: Candidate[]): Promise<Candidate[]> {
    const others = candidates.flatMap((candidate) => {
      const { selection, head, instance } = candidate.input;
      if (selection === "affected" || selection === "neighbour" || !head || head.assumed) return [];
      return { candidate, cluster: clusterId(instance, head.cluster.name) };
    });
    const clusters = new Set(others.map(({ cluster }) => cluster));
    const searches = new Map<string, ClusterSearch[]>();
    const add = (cluster: string, place: Place, find: (place: Place) => Search[]): unknown =>
      getOrCreate(searches, `${cluster} ${find.name} ${JSON.stringify(place)}`, () =>
        find(place).map((search) => ({ ...search, cluster })),
      );
    for (const { input } of candidates.filter((one) => one.input.selection === "affected")) {
      for await (const { cluster, reads, writes } of reachOfApplication(
        input,
        (one) => clusters.has(one),
        this.#memo,
      )) {
        for (const place of reads) add(cluster, place, searchesForWriters);
        for (const place of reads) this.#read.add(`${cluster} ${placeKey(place)}`);
        for (const place of writes) add(cluster, place, searchesForAffected);
      }
    }
    const all = [...searches.values()].flat();
    const searched = new Set(all.map(({ cluster }) => cluster));
    this.#unrendered = await Promise.all(
      others
        .filter(({ cluster }) => searched.has(cluster))
        .map(async (other) => ({ ...other, vocabularies: await this.vocabularies.of(other.candidate) })),
    );
    return this.#take(all);
  }

  /** The Applications that the policies on the change depend on, such as those whose pods a quota counts. */
  async behindPolicies(candidates: Candidate[]): Promise<Candidate[]> {
    const searches: ClusterSearch[] = [];
    for (const { input } of this.#unrendered.length ? candidates : []) {
      for (const { cluster, manifest } of (await manifestsOn(input, "head", this.#memo))?.values() ?? []) {
        const { reads = [], writes = [] } = passedOnBy(manifest) ?? {};
        if (writes.some((place) => this.#read.has(`${cluster} ${placeKey(place)}`)))
          searches.push(...reads.flatMap(searchesForWriters).map((search) => ({ ...search, cluster })));
      }
    }
    return this.#take(searches);
  }

  /** Whether its files show a policy for the whole cluster. */
  async holdsPolicies(candidate: Candidate): Promise<boolean> {
    const vocabularies = await this.vocabularies.of(candidate);
    const [anyKind] = searchesForWriters({ type: "policies", namespace: "" });
    // Other operators have a `ClusterPolicy` too.
    return ["kyverno", "admissionregistration"].some((group) => matches({ ...anyKind, words: [group] }, vocabularies));
  }

  #take(searches: ClusterSearch[]): Candidate[] {
    const byCluster = new Map(groupBy(searches, ({ cluster }) => cluster).map((group) => [group[0].cluster, group]));
    const isFound = ({ cluster, vocabularies }: Unrendered): boolean =>
      byCluster.get(cluster)?.some((search) => matches(search, vocabularies)) ?? false;
    const found = new Set(this.#unrendered.filter(isFound));
    this.#unrendered = this.#unrendered.filter((one) => !found.has(one));
    return [...found].map(({ candidate }) => candidate);
  }
}
