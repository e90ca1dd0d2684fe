import type { Ref } from "./ref.ts";

/** A part of a cluster through which objects of different Applications meet. */
export type Place =
  /** All that a namespace holds. */
  | { type: "namespace"; name: string }
  /** One object that has no namespace. */
  | { type: "object"; group: string; kind: string; name: string }
  /** All the objects of a kind. Two Applications that write it do not meet; a writer and a reader do. */
  | { type: "kind"; group: string; kind: string }
  /** The definition of an API group's kinds. `kind` is the one that a reader needs. */
  | { type: "api"; group: string; kind?: string }
  /** What admits the writes in one namespace, or with "" in all. */
  | { type: "policies"; namespace: string }
  /** What admits writes, and cannot be run offline. */
  | { type: "webhooks" }
  /** A host or a node port, which only one object can have. `kinds` can claim it. */
  | { type: "claim"; name: string; kinds: readonly string[] };

/** What an object depends on, and what it has an effect on. */
export interface ManifestReach {
  reads: Place[];
  writes: Place[];
}

export function placeKey(place: Place): string {
  switch (place.type) {
    case "namespace":
    case "claim":
      return `${place.type} ${place.name}`;
    case "object":
      return `object ${place.group}/${place.kind} ${place.name}`;
    case "kind":
      return `kind ${place.group}/${place.kind}`;
    case "api":
      return `api ${place.group}`;
    case "policies":
      return `policies ${place.namespace}`;
    case "webhooks":
      return "webhooks";
  }
}

export function objectPlace({ group, kind, namespace, name }: Ref): Place {
  return namespace ? { type: "namespace", name: namespace } : { type: "object", group, kind, name };
}

/** `name` is such as `storage.k8s.io/StorageClass`. */
export function kindPlace(name: string): Place {
  const [group = "", kind = ""] = name.split("/");
  return { type: "kind", group, kind };
}
