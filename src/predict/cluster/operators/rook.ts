import { at } from "../../../model/json.ts";
import type { Kind } from "../kinds/kind.ts";
import { storageClassOf } from "../state/storage.ts";
import type { Operator } from "./operator.ts";
import { OWN_NAME, product } from "./operator.ts";

/** `flags` are the fields of which any one keeps the pools. */
function storage(kind: string, contents: string, ...flags: string[]): Kind {
  return {
    groupKind: `ceph.rook.io/${kind}`,
    destroys: ({ object }) => (flags.some((flag) => at(object, "spec", flag) === true) ? undefined : contents),
    keptBy: flags[0] && `\`spec.${flags[0]}: true\``,
  };
}

const bucketClaim: Kind = {
  groupKind: "objectbucket.io/ObjectBucketClaim",
  creates: (manifest) => ["Secret", "ConfigMap"].flatMap((kind) => product(manifest, kind, [OWN_NAME])),
  destroys: (claim, cluster) =>
    at(storageClassOf(cluster, claim)?.object, "reclaimPolicy") === "Retain" ? undefined : "the bucket and its objects",
};

export const rook: Operator = {
  name: "Rook",
  kinds: [
    storage("CephCluster", "the Ceph cluster that serves every volume in it"),
    storage("CephBlockPool", "the pool and every volume in it"),
    storage(
      "CephFilesystem",
      "the file system and every volume in it",
      "preserveFilesystemOnDelete",
      "preservePoolsOnDelete",
    ),
    storage("CephObjectStore", "its pools and every bucket in them", "preservePoolsOnDelete"),
    bucketClaim,
  ],
};
