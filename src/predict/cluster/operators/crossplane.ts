import type { Operator } from "./operator.ts";
import { clusterScopedKind } from "./operator.ts";

export const crossplane: Operator = { name: "Crossplane", kinds: [clusterScopedKind("pkg.crossplane.io/Provider")] };
