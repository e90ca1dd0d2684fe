import { at, listAt, stringAt } from "../../../model/json.ts";
import { type ApiResource, type KubernetesApi, minorOf } from "../../../model/kube/api.ts";
import type { GroupKind } from "../../../model/kube/ref.ts";
import { groupKind, type Ref, splitApiVersion } from "../../../model/kube/ref.ts";
import { readSchema } from "../../../model/kube/schema.ts";
import { getOrCreate, unique } from "../../../util/group.ts";
import type { Manifest } from "./manifest.ts";
import { removedIn } from "./removed-apis.ts";
import type { Type } from "./type.ts";

export type Unserved =
  | { why: "removed"; since: string; instead?: string }
  | { why: "no-such-kind" | "no-such-version" | "not-enabled"; instead?: string }
  | { why: "crd-missing"; crd: Ref };

export function defines(crd: Manifest, { group, kind }: GroupKind): boolean {
  if (crd.ref.name.slice(crd.ref.name.indexOf(".") + 1) !== group || !crd.content.mentions(kind)) return false;
  return stringAt(crd.object, "spec", "names", "kind") === kind;
}

/** The kinds that one cluster knows: its version's built-in ones, and those of the CRDs in Git. */
export class ServedKinds {
  readonly version: string;
  readonly #api: KubernetesApi;
  readonly #builtIn = new Map<string, ApiResource[]>();
  readonly #declared: Manifest[] = [];
  readonly #crds = new Map<string, Manifest | undefined>();
  readonly #types = new Map<string, Type>();

  readonly #looksClusterScoped: (kind: GroupKind) => boolean;

  /** `looksClusterScoped` guesses the scope of a custom kind whose CRD is not in Git. */
  constructor(api: KubernetesApi, version: string, looksClusterScoped: (kind: GroupKind) => boolean) {
    this.#looksClusterScoped = looksClusterScoped;
    this.#api = api;
    this.version = version;
    for (const resource of api.resources) getOrCreate(this.#builtIn, groupKind(resource), () => []).push(resource);
  }

  /** Call it for every CRD, on either side, before asking anything. */
  declare(crd: Manifest): void {
    this.#declared.push(crd);
  }

  isBuiltIn(kind: GroupKind): boolean {
    return this.#builtIn.has(groupKind(kind));
  }

  /** Without the core group. */
  builtInGroups(): string[] {
    return unique(this.#api.resources.map(({ group }) => group)).filter(Boolean);
  }

  crdOf(kind: GroupKind): Manifest | undefined {
    if (this.isBuiltIn(kind)) return undefined;
    return getOrCreate(this.#crds, groupKind(kind), () => this.#declared.findLast((crd) => defines(crd, kind)));
  }

  isNamespaced(kind: GroupKind): boolean {
    const crd = this.crdOf(kind);
    if (crd) return stringAt(crd.object, "spec", "scope") !== "Cluster";
    return this.#builtIn.get(groupKind(kind))?.[0]?.namespaced ?? !this.#looksClusterScoped(kind);
  }

  /** `crd` is the kind's definition as the cluster holds it at this moment. */
  typeOf({ ref, apiVersion }: Manifest, crd: Manifest | undefined): Type | undefined {
    const { version } = splitApiVersion(apiVersion);
    const { definitions } = this.#api;
    const definition = this.#builtIn.get(groupKind(ref))?.find((one) => one.version === version)?.definition;
    if (definition) return { root: { ref: definition }, builtIn: true, definitions };
    const entry = listAt(crd?.object, "spec", "versions").find((one) => at(one, "name") === version);
    if (!crd || !entry) return undefined;
    const key = crd.content.hash && `${crd.content.hash}/${version}`;
    const known = key && this.#types.get(key);
    if (known) return known;
    const root = readSchema(at(entry, "schema", "openAPIV3Schema"));
    const metadata = { ref: "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta" };
    root.properties = { ...root.properties, apiVersion: {}, kind: {}, metadata };
    const type = { root, builtIn: false, definitions };
    if (key) this.#types.set(key, type);
    return type;
  }

  /** For the API groups that belong to Kubernetes itself. Custom groups depend on the cluster's CRDs. */
  whyUnserved({ ref, apiVersion }: Manifest): Unserved | undefined {
    const { group, version } = splitApiVersion(apiVersion);
    if (this.#builtIn.get(groupKind(ref))?.some((one) => one.version === version)) return undefined;
    const successor = this.#api.resources.findLast(({ kind }) => kind === ref.kind);
    const instead = successor && [successor.group, successor.version].filter(Boolean).join("/");
    const removed = removedIn(apiVersion, ref.kind);
    if (removed)
      return removed <= minorOf(this.version) ? { why: "removed", since: `1.${removed}`, instead } : undefined;
    // A custom group must contain a dot.
    if (group.includes(".") && !this.#api.resources.some((one) => one.group === group)) return undefined;
    const isBeyondUs = minorOf(this.version) > minorOf(this.#api.version);
    return { why: /alpha|beta/.test(version) || isBeyondUs ? "not-enabled" : "no-such-kind", instead };
  }
}
