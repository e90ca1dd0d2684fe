import { at } from "../../../model/json.ts";
import type { Kind } from "./kind.ts";
import { selectorLink } from "./link.ts";

export const podDisruptionBudget: Kind = {
  groupKind: "policy/PodDisruptionBudget",
  links: ({ object, ref }) => selectorLink("spec.selector", "pods", ref.namespace, at(object, "spec", "selector")),
};
