import type { Kind } from "../kinds/kind.ts";
import type { Operator } from "./operator.ts";
import { OWN_NAME, product } from "./operator.ts";

const cluster: Kind = {
  groupKind: "postgresql.cnpg.io/Cluster",
  creates: (manifest) => [
    ...product(manifest, "Secret", [`${OWN_NAME}-app`]),
    ...product(manifest, "Service", [`${OWN_NAME}-rw`]),
    ...product(manifest, "Service", [`${OWN_NAME}-ro`]),
  ],
};

export const cloudNativePg: Operator = { name: "CloudNativePG", kinds: [cluster] };
