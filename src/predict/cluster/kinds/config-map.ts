import type { Kind } from "./kind.ts";

export const configMap: Kind = {
  groupKind: "/ConfigMap",
  immutable: ({ immutable }) => (immutable ? ["immutable", "data", "binaryData"] : []),
};
