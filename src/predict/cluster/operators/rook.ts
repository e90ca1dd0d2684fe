import type { Kind } from "../kinds/kind.ts";
import type { Operator } from "./operator.ts";
import { OWN_NAME, product } from "./operator.ts";

const bucketClaim: Kind = {
  groupKind: "objectbucket.io/ObjectBucketClaim",
  creates: (manifest) => ["Secret", "ConfigMap"].flatMap((kind) => product(manifest, kind, [OWN_NAME])),
};

export const rook: Operator = { name: "Rook", kinds: [bucketClaim] };
