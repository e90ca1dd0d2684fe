import { NAMESPACE } from "../api/kind-names.ts";
import { DNS_LABEL } from "../validation/names.ts";
import type { Kind } from "./kind.ts";

export const namespace: Kind = {
  groupKind: NAMESPACE,
  nameFormat: DNS_LABEL,
  terminatesSlowly: true,
  contents: ({ ref }, cluster) => cluster.inNamespace(ref.name),
  destroys: () => "everything in it",
};
