import type { Snapshot } from "../../io/git/snapshot.ts";
import { type ApplicationInput, type ApplicationVersion, SIDES } from "../../model/inputs/inputs.ts";
import { at, equal, objectAt } from "../../model/json.ts";
import { type Document, manifestOf } from "../../model/kube/document.ts";
import { refKey } from "../../model/kube/ref.ts";
import { referencesOf } from "../../model/kube/references.ts";
import { lineageOf } from "../../util/paths.ts";
import { IN_CLUSTER } from "../discover/scan/clusters.ts";
import { TEXT_FILE } from "../discover/scan/scan.ts";
import type { Candidate } from "./candidates.ts";

const WHOLE_CLUSTER = "*";

/** Each instance has an `in-cluster` of its own. */
function clusterKey({ instance }: ApplicationInput, { cluster }: ApplicationVersion): string {
  return cluster.name === IN_CLUSTER.name ? `${instance} ${cluster.name}` : cluster.name;
}

/** What an object offers to others or needs from them. */
function referenceSignature(document: Document): string[] {
  const manifest = manifestOf(document);
  const keys = /^(Secret|ConfigMap)$/.test(document.ref.kind)
    ? ["data", "stringData", "binaryData"].flatMap((field) => Object.keys(objectAt(manifest, field)))
    : [];
  return [
    ...keys,
    ...referencesOf(manifest).map(({ kind, name, key }) => `${kind} ${name} ${key}`),
    String(at(manifest, "spec", "storageClassName")),
  ].sort();
}

/** The namespaces, by cluster, in which the change adds or removes an object or a reference. */
function* namespacesReached(
  input: ApplicationInput,
  matters: (cluster: string, namespace: string) => boolean,
): Generator<[string, string]> {
  const objects = SIDES.map((side) => {
    const version = input[side];
    const render = version?.renders[side];
    if (!version) return new Map<string, { cluster: string; namespace: string; document: Document }>();
    if (render?.status !== "rendered") return undefined;
    const cluster = clusterKey(input, version);
    const placed = render.documents.map((document) => ({
      cluster,
      namespace: document.ref.namespace || version.object.spec.destination.namespace,
      document,
    }));
    return new Map(
      placed.map((one) => [`${cluster} ${refKey({ ...one.document.ref, namespace: one.namespace })}`, one]),
    );
  });
  const [before, after] = objects;
  if (!before || !after) return;
  for (const [key, { cluster, namespace, document }] of new Map([...before, ...after])) {
    const old = before.get(key)?.document;
    const { kind, group } = document.ref;
    if (group === "argoproj.io" && kind.startsWith("App")) continue;
    if (!after.has(key) && /^(Namespace|CustomResourceDefinition)$/.test(kind)) yield [cluster, WHOLE_CLUSTER];
    else if (!old || !after.has(key)) yield [cluster, kind === "Namespace" ? document.ref.name : namespace];
    else if (
      old.hash !== document.hash &&
      matters(cluster, namespace) &&
      !equal(referenceSignature(old), referenceSignature(document))
    )
      yield [cluster, namespace];
  }
}

/** The namespaces that each file names, by file and by each folder above it. */
async function namespacesNamed(files: Snapshot, wanted: ReadonlySet<string>): Promise<Map<string, Set<string>>> {
  const named = new Map<string, Set<string>>();
  const readOne = async (path: string): Promise<void> => {
    const text = await files.text(path).catch(() => "");
    for (const [, namespace = ""] of text.matchAll(/^ {0,4}"?namespace"?: *["']?([a-z0-9-]+)/gm)) {
      if (wanted.has(namespace))
        for (const folder of lineageOf(path)) named.set(folder, (named.get(folder) ?? new Set()).add(namespace));
    }
  };
  await Promise.all(
    files
      .files()
      .filter((path) => TEXT_FILE.test(path))
      .map(readOne),
  );
  return named;
}

/** The untouched Applications that the change can reach: by their destination, or by a namespace that their files name. */
export async function neighboursAmong(candidates: Candidate[], files: Snapshot): Promise<Candidate[]> {
  const others = candidates.flatMap((candidate) => {
    const { input } = candidate;
    const isOther = input.selection !== "affected" && input.head && !input.head.assumed;
    return isOther && input.head
      ? [{ candidate, cluster: clusterKey(input, input.head), namespace: input.head.object.spec.destination.namespace }]
      : [];
  });
  if (!others.length) return [];
  const clusters = new Set(others.map(({ cluster }) => cluster));
  const reached = new Map<string, Set<string>>();
  const matters = (cluster: string, namespace: string): boolean =>
    clusters.has(cluster) && !reached.get(cluster)?.has(namespace);
  for (const { input } of candidates) {
    if (input.selection !== "affected") continue;
    for (const [cluster, namespace] of namespacesReached(input, matters))
      reached.set(cluster, (reached.get(cluster) ?? new Set()).add(namespace));
  }
  if (!reached.size) return [];
  const named = await namespacesNamed(files, new Set([...reached.values()].flatMap((namespaces) => [...namespaces])));
  return others.flatMap(({ candidate, cluster, namespace }) => {
    const mentioned = (candidate.found.head?.reads.paths ?? []).flatMap((path) => [...(named.get(path) ?? [])]);
    return [WHOLE_CLUSTER, namespace, ...mentioned].some((one) => reached.get(cluster)?.has(one)) ? candidate : [];
  });
}
