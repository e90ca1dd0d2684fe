import { NAMESPACE } from "../api/kind-names.ts";
import type { Kind } from "./kind.ts";

export const namespace: Kind = {
  groupKind: NAMESPACE,
  admits: "namespace",
  terminatesSlowly: true,
  contents: ({ ref }, cluster) => cluster.inNamespace(ref.name),
  destroys: () => "everything in it",
};
