import { checkData } from "../validation/data.ts";
import type { Kind } from "./kind.ts";

export const configMap: Kind = {
  groupKind: "/ConfigMap",
  validate: checkData,
  immutable: ({ immutable }) => (immutable ? ["immutable", "data", "binaryData"] : []),
};
