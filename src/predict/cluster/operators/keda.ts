import { scaleLinks } from "../kinds/horizontal-pod-autoscaler.ts";
import type { Operator } from "./operator.ts";

export const keda: Operator = {
  name: "KEDA",
  kinds: [{ groupKind: "keda.sh/ScaledObject", autoscales: true, links: scaleLinks }],
};
