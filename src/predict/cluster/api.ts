import { at, listAt, type Path, stringAt } from "../../model/json.ts";
import { type ApiResource, type KubernetesApi, minorOf } from "../../model/kube/api.ts";
import { groupKind, type Ref, splitApiVersion } from "../../model/kube/ref.ts";
import { readSchema, type Schema } from "../../model/kube/schema.ts";
import type { Manifest } from "../manifest.ts";
import { looksClusterScoped } from "./kinds.ts";
import { removedIn } from "./removed-apis.ts";

type Kind = Pick<Ref, "group" | "kind">;

/** A kind's schema, with the definitions that it refers to. */
export interface Type {
  root: Schema;
  builtIn: boolean;
  definitions: Readonly<Record<string, Schema>>;
}

export type Unserved =
  | { why: "removed"; since: string; instead?: string }
  | { why: "no-such-kind" | "no-such-version" | "not-enabled"; instead?: string }
  | { why: "crd-missing"; crd: Ref };

/** A field's schema, and the short name of its definition, such as `Container`. */
export function resolve(type: Type, schema: Schema | undefined): { schema: Schema; name: string } {
  const target = schema?.ref ? type.definitions[schema.ref] : schema;
  return { schema: target ?? {}, name: schema?.ref?.slice(schema.ref.lastIndexOf(".") + 1) ?? "" };
}

export function fieldOf(schema: Schema, key: string): Schema | undefined {
  return schema.properties && Object.hasOwn(schema.properties, key) ? schema.properties[key] : schema.values;
}

/** False only when the schema has no place for such a field. */
export function canHold(type: Type | undefined, path: Path): boolean {
  let field = type?.root;
  for (const step of path) {
    const { schema } = type && field ? resolve(type, field) : { schema: undefined };
    if (!schema || schema.keepsUnknown || !(schema.properties || schema.items || schema.values))
      return schema?.type === undefined || schema.type === "object";
    field = typeof step === "number" ? schema.items : fieldOf(schema, step);
    if (!field) return false;
  }
  return true;
}

export function defines(crd: Manifest, { group, kind }: Kind): boolean {
  if (crd.ref.name.slice(crd.ref.name.indexOf(".") + 1) !== group || !crd.content.mentions(kind)) return false;
  return stringAt(crd.object, "spec", "names", "kind") === kind;
}

/** The kinds that one cluster knows: its version's built-in ones, and those of the CRDs in Git. */
export class Api {
  readonly version: string;
  readonly #api: KubernetesApi;
  readonly #builtIn = new Map<string, ApiResource[]>();
  readonly #declared: Manifest[] = [];
  readonly #crds = new Map<string, Manifest | undefined>();
  readonly #types = new Map<string, Type>();

  constructor(api: KubernetesApi, version: string) {
    this.#api = api;
    this.version = version;
    for (const resource of api.resources) {
      this.#builtIn.set(groupKind(resource), [...(this.#builtIn.get(groupKind(resource)) ?? []), resource]);
    }
  }

  /** Call it for every CRD, on either side, before asking anything. */
  declare(crd: Manifest): void {
    this.#declared.push(crd);
  }

  isBuiltIn(kind: Kind): boolean {
    return this.#builtIn.has(groupKind(kind));
  }

  crdOf(kind: Kind): Manifest | undefined {
    if (this.isBuiltIn(kind)) return undefined;
    const key = groupKind(kind);
    if (!this.#crds.has(key))
      this.#crds.set(
        key,
        this.#declared.findLast((crd) => defines(crd, kind)),
      );
    return this.#crds.get(key);
  }

  isNamespaced(kind: Kind): boolean {
    const crd = this.crdOf(kind);
    if (crd) return stringAt(crd.object, "spec", "scope") !== "Cluster";
    return this.#builtIn.get(groupKind(kind))?.[0]?.namespaced ?? !looksClusterScoped(kind.group, kind.kind);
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
