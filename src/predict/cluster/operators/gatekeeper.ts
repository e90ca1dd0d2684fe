import type { Operator } from "./operator.ts";
import { clusterScopedKind } from "./operator.ts";

export const gatekeeper: Operator = {
  name: "Gatekeeper",
  kinds: [clusterScopedKind("templates.gatekeeper.sh/ConstraintTemplate")],
};
