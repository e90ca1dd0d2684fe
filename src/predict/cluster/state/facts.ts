import type { Json, JsonObject } from "../../../model/json.ts";
import type { GroupKind } from "../../../model/kube/ref.ts";
import { type Ref, refKey } from "../../../model/kube/ref.ts";
import { getOrCreate } from "../../../util/group.ts";
import type { ServedKinds } from "../api/api.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Method } from "../api/merge.ts";
import type { AdmissionAnswers, WriteRecord } from "./answers.ts";

export function namespaceRef(name: string): Ref {
  return { group: "", kind: "Namespace", namespace: "", name };
}

export function isSystemNamespace(name: string): boolean {
  return /^(kube|openshift)-/.test(name);
}

/** An object that an operator creates. `keys` is absent when the custom resource does not tell them. */
export interface Product {
  kind: string;
  name: string;
  keys?: string[];
}

/** How a kind counts against a ResourceQuota. */
export interface QuotaTraits {
  /** Its pods end, and then count no longer. */
  runsToCompletion?: boolean;
  /** How many old pods an update may stop before a new one is ready. By default one. */
  maxUnavailable?: (object: JsonObject, replicas: number) => number;
  /** What it uses, besides its pods and its own number. */
  quotaUsage?: (object: JsonObject) => [resource: string, amount: Json | undefined][];
}

/** What one kind's module needs to know about the objects of the other kinds. */
export interface KindLookup {
  productsOf: (maker: Manifest) => Product[];
  /** For a custom kind: its operator may make objects that `productsOf` does not list. */
  hasUnknownProducts: (ref: GroupKind) => boolean;
  runsPods: (manifest: Manifest) => boolean;
  kindOf: (ref: GroupKind) => QuotaTraits;
  /** Whether an operator makes the CRD of this kind from `template`. */
  defines: (template: Manifest, kind: GroupKind) => boolean;
}

/** What is known of a cluster before any sync, and stays so. */
export class ClusterFacts {
  readonly api: ServedKinds;
  readonly kinds: KindLookup;
  readonly answers: AdmissionAnswers;
  /** What became of the checks of each write, in order. */
  readonly writes: WriteRecord[] = [];
  readonly #baseline = new Map<string, { manifest: Manifest; method: Method }>();
  readonly #deployed = new Map<string, Manifest[]>();
  readonly #declared = new Map<string, Manifest[]>();
  readonly #declarers = new Map<string, string[]>();
  readonly #existing = new Set(
    ["default", "kube-system", "kube-public", "kube-node-lease"].map((name) => refKey(namespaceRef(name))),
  );
  readonly #unseen = new Set<string>();
  readonly #observed = new Map<string, boolean>();

  constructor(api: ServedKinds, kinds: KindLookup, answers: AdmissionAnswers) {
    this.answers = answers;
    this.api = api;
    this.kinds = kinds;
  }

  /** The target branch has this manifest. Unless we have seen otherwise, it works, and what it needs exists. */
  addBaseline(manifest: Manifest, method: Method): void {
    this.#baseline.set(manifest.key, { manifest, method });
    getOrCreate(this.#deployed, manifest.ref.namespace, () => []).push(manifest);
  }

  /** The merge result has this manifest. */
  addDeclared(manifest: Manifest, application: string): void {
    getOrCreate(this.#declared, manifest.ref.namespace, () => []).push(manifest);
    getOrCreate(this.#declarers, manifest.key, () => []).push(application);
  }

  /** It exists, though we do not hold its content. */
  addExisting(ref: Ref): void {
    this.#existing.add(refKey(ref));
  }

  /** Git puts objects there that were not rendered. */
  addUnseen(namespace: string): void {
    this.#unseen.add(namespace);
  }

  /** Whether all that Git puts in this namespace was rendered, and the cluster adds nothing of its own there. */
  isSeen(namespace: string): boolean {
    return !this.#unseen.has(namespace) && !isSystemNamespace(namespace);
  }

  /** We have read this namespace's live state: `wholly`, or as far as Argo CD manages it. */
  addObserved(namespace: string, wholly: boolean): void {
    this.#observed.set(namespace, wholly || this.isWhollyObserved(namespace));
  }

  baselineOf(key: string): { manifest: Manifest; method: Method } | undefined {
    return this.#baseline.get(key);
  }

  baselineIn(namespace: string): readonly Manifest[] {
    return this.#deployed.get(namespace) ?? [];
  }

  declaredIn(namespace: string): readonly Manifest[] {
    return this.#declared.get(namespace) ?? [];
  }

  /** The Applications that declare this object at head. */
  declarersOf({ key }: Manifest): readonly string[] {
    return this.#declarers.get(key) ?? [];
  }

  exists(ref: Ref): boolean {
    return this.#existing.has(refKey(ref));
  }

  isObserved(namespace: string): boolean {
    return this.#observed.has(namespace);
  }

  isWhollyObserved(namespace: string): boolean {
    return this.#observed.get(namespace) ?? false;
  }

  usesKind({ group, kind }: Ref): boolean {
    for (const { manifest } of this.#baseline.values())
      if (manifest.ref.kind === kind && manifest.ref.group === group) return true;
    return false;
  }
}
