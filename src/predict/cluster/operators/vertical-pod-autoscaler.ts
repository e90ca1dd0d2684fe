import { scaleTargetOf } from "../kinds/horizontal-pod-autoscaler.ts";
import type { Kind } from "../kinds/kind.ts";
import { linksAt } from "../kinds/link.ts";
import type { Operator } from "./operator.ts";

const autoscaler: Kind = {
  groupKind: "autoscaling.k8s.io/VerticalPodAutoscaler",
  links: (manifest) =>
    linksAt(manifest, "spec.targetRef", () => ({ type: "object", ref: scaleTargetOf(manifest, "targetRef") })),
};

export const verticalPodAutoscaler: Operator = { name: "Vertical Pod Autoscaler", kinds: [autoscaler] };
