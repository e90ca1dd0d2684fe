import type { JsonObject } from "../../../model/json.ts";
import type { Objection } from "../../../model/kube/admission.ts";
import type { GroupKind } from "../../../model/kube/ref.ts";
import { type Ref, refKey } from "../../../model/kube/ref.ts";
import { getOrCreate } from "../../../util/group.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Method } from "../api/merge.ts";
import type { Type } from "../api/type.ts";
import type { ClusterFacts } from "./facts.ts";
import type { Wait } from "./wait.ts";

/** One field manager's entry in `metadata.managedFields`. */
export interface ManagedFields {
  manager: string;
  fields: JsonObject;
}

export interface LiveObject {
  /** As the API server holds it. */
  stored: Manifest;
  /** The manifest that wrote it last. Absent when it may have changed since, or Git never held it. */
  written?: { manifest: Manifest; method: Method };
  /** What the next apply on each side takes as its own earlier fields. */
  lastApplied?: Manifest;
  serverApplied?: Manifest;
  managedFields?: ManagedFields[];
  uid: symbol;
  /** `pending`: a claim is not bound, or the pods of the current template have not started. */
  status: "pending" | "ready" | "failed";
  failure?: Wait;
  /** What is wrong with its pods in the real cluster, until they are replaced. */
  degradedReason?: string;
  /** The version whose pods exist. An old one stays for as long as its successor cannot start. */
  pods?: Manifest;
  terminating?: boolean;
  /** What policies that only warn said of the write that left it so. */
  warnings?: Objection[];
}

export interface ClusterEvent {
  before?: LiveObject;
  after?: LiveObject;
}

/** Objects by their keys. */
type Index = Map<string, LiveObject>;

const newIndex = (): Index => new Map();
const kindKeys = ({ groupKind, ref }: Manifest): string[] => [groupKind, `${groupKind} ${ref.namespace}`];

/** The objects of one cluster, as far as we know them. */
export class ClusterState {
  readonly facts: ClusterFacts;
  /** The cluster before the merge. */
  readonly base: ClusterState;
  /** How many objects have left it. */
  removals = 0;
  readonly #objects = newIndex();
  readonly #byNamespace = new Map<string, Index>();
  readonly #byKind = new Map<string, Index>();
  readonly #byApplication = new Map<string, Index>();
  readonly #unfinished = new Map<string, Index>();
  readonly #deleted = new Map<string, Manifest[]>();
  readonly #unsettled = new Set<string>();
  #events: ClusterEvent[] = [];

  constructor(facts: ClusterFacts, base?: ClusterState) {
    this.base = base ?? this;
    this.facts = facts;
  }

  clone(): ClusterState {
    const copy = new ClusterState(this.facts, this.base);
    for (const object of this.#objects.values()) copy.#index(object);
    for (const [namespace, manifests] of this.#deleted) copy.#deleted.set(namespace, [...manifests]);
    return copy;
  }

  get(ref: Ref | string): LiveObject | undefined {
    return this.#objects.get(typeof ref === "string" ? ref : refKey(ref));
  }

  inNamespace(namespace: string, kind?: string): LiveObject[] {
    return this.#all(kind ? this.#byKind.get(`${kind} ${namespace}`) : this.#byNamespace.get(namespace));
  }

  ofKind(kind: string): LiveObject[] {
    return this.#all(this.#byKind.get(kind));
  }

  everything(): LiveObject[] {
    return [...this.#objects.values()];
  }

  /** Those that are pending or terminating. */
  unfinishedIn(namespace: string): LiveObject[] {
    return this.#all(this.#unfinished.get(namespace));
  }

  trackedBy(application: string): LiveObject[] {
    return this.#all(this.#byApplication.get(application));
  }

  /** What we know to be gone. Anything else that we do not hold may exist without Git's knowledge. */
  deletedIn(namespace: string): readonly Manifest[] {
    return this.#deleted.get(namespace) ?? [];
  }

  /** A custom kind's CRD as the cluster holds it now, or else as Git declares it. */
  crdOf(kind: GroupKind): Manifest | undefined {
    const declared = this.facts.api.crdOf(kind);
    return declared && (this.get(declared.key)?.written?.manifest ?? declared);
  }

  typeOf(manifest: Manifest): Type | undefined {
    return this.facts.api.typeOf(manifest, this.crdOf(manifest.ref));
  }

  put(object: LiveObject): void {
    const before = this.#unindex(object.stored.key);
    this.#index(object);
    this.#record({ before, after: object }, object);
  }

  remove(key: string): void {
    const before = this.#unindex(key);
    if (!before) return;
    this.removals++;
    getOrCreate(this.#deleted, before.stored.ref.namespace, () => []).push(before.stored);
    this.#record({ before }, before);
  }

  /** Removes an object that we had only supposed to be there. It does not count as deleted. */
  forget(key: string): void {
    this.#unindex(key);
  }

  takeEvents(): ClusterEvent[] {
    const events = this.#events;
    this.#events = [];
    return events;
  }

  /** The namespaces in which something has happened since the last call; "" stands for the cluster scope. */
  takeUnsettled(): string[] {
    // An object without a namespace, such as a StorageClass, can end a wait in any of them.
    if (this.#unsettled.has("")) {
      for (const [namespace, keys] of this.#unfinished) if (keys.size) this.#unsettled.add(namespace);
    }
    const namespaces = [...this.#unsettled];
    this.#unsettled.clear();
    return namespaces;
  }

  #record(event: ClusterEvent, { stored }: LiveObject): void {
    this.#events.push(event);
    this.#unsettled.add(stored.ref.namespace);
  }

  #all(objects: Index | undefined): LiveObject[] {
    return objects ? [...objects.values()] : [];
  }

  #index(object: LiveObject): void {
    const { key, ref, tracking } = object.stored;
    this.#objects.set(key, object);
    getOrCreate(this.#byNamespace, ref.namespace, newIndex).set(key, object);
    for (const kind of kindKeys(object.stored)) getOrCreate(this.#byKind, kind, newIndex).set(key, object);
    if (object.status === "pending" || object.terminating)
      getOrCreate(this.#unfinished, ref.namespace, newIndex).set(key, object);
    if (tracking) getOrCreate(this.#byApplication, tracking.application, newIndex).set(key, object);
  }

  #unindex(key: string): LiveObject | undefined {
    const object = this.#objects.get(key);
    if (!object) return undefined;
    this.#objects.delete(key);
    this.#byNamespace.get(object.stored.ref.namespace)?.delete(key);
    for (const kind of kindKeys(object.stored)) this.#byKind.get(kind)?.delete(key);
    this.#unfinished.get(object.stored.ref.namespace)?.delete(key);
    if (object.stored.tracking) this.#byApplication.get(object.stored.tracking.application)?.delete(key);
    return object;
  }
}
