import * as z from "zod";
import type { JsonObject } from "../../model/json.ts";
import { at, stringAt } from "../../model/json.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { refOf } from "../../model/kube/ref.ts";
import { Memo } from "../../util/memo.ts";
import type { ControlPlaneClient } from "./client.ts";

const discoverySchema = z.object({ resources: z.array(z.object({ name: z.string(), kind: z.string() })) });

/** The folders in etcd that are not named after their resource. */
const STORED_UNDER: Readonly<Record<string, string>> = {
  customresourcedefinitions: "apiextensions.k8s.io/customresourcedefinitions",
  endpoints: "services/endpoints",
  ingresses: "ingress",
  nodes: "minions",
  replicationcontrollers: "controllers",
  services: "services/specs",
};

export interface ObjectAddress {
  /** The URL paths of its collection and of itself. */
  collection: string;
  path: string;
  etcdKey: string;
}

function prefixOf(apiVersion: string): string {
  return `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion.split("/").map(encodeURIComponent).join("/")}`;
}

export function addressIn(
  apiVersion: string,
  plural: string,
  { namespace, name }: Pick<Ref, "namespace" | "name">,
  folder = STORED_UNDER[plural] ?? plural,
): ObjectAddress {
  const collection = [
    prefixOf(apiVersion),
    ...(namespace ? ["namespaces", encodeURIComponent(namespace)] : []),
    encodeURIComponent(plural),
  ].join("/");
  return {
    collection,
    path: `${collection}/${encodeURIComponent(name)}`,
    etcdKey: ["/registry", folder, namespace, name].filter(Boolean).join("/"),
  };
}

/** Finds where an object lives in the API and in etcd. */
export class Addresses {
  readonly #client: ControlPlaneClient;
  readonly #plurals = new Memo<Promise<Map<string, string>>>();

  constructor(client: ControlPlaneClient) {
    this.#client = client;
  }

  /** Undefined for a kind that is neither built in nor defined by one of `crds`. */
  async of(object: JsonObject, crds: JsonObject[]): Promise<ObjectAddress | undefined> {
    const ref = refOf(object);
    const apiVersion = stringAt(object, "apiVersion") ?? "";
    const crd = crds.find(
      (one) => at(one, "spec", "group") === ref.group && at(one, "spec", "names", "kind") === ref.kind,
    );
    const custom = stringAt(crd, "spec", "names", "plural");
    if (custom) return addressIn(apiVersion, custom, ref, `${ref.group}/${custom}`);
    const plural = (await this.#plurals.get(apiVersion, () => this.#discover(apiVersion))).get(ref.kind);
    return plural ? addressIn(apiVersion, plural, ref) : undefined;
  }

  async #discover(apiVersion: string): Promise<Map<string, string>> {
    const { status, body } = await this.#client.call({ method: "GET", path: prefixOf(apiVersion) });
    const { resources } = status === 404 ? { resources: [] } : discoverySchema.parse(body);
    return new Map(resources.filter(({ name }) => !name.includes("/")).map(({ kind, name }) => [kind, name]));
  }
}
