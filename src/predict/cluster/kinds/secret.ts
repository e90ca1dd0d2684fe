import type { Kind } from "./kind.ts";

export const secret: Kind = {
  groupKind: "/Secret",
  immutable: ({ immutable }) => (immutable ? ["type", "immutable", "data"] : ["type"]),
};
