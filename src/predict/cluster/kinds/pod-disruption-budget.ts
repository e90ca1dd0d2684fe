import type { JsonObject } from "../../../model/json.ts";
import { at } from "../../../model/json.ts";
import { PATH_SEGMENT } from "../validation/names.ts";
import type { Violation } from "../validation/violation.ts";
import { invalid } from "../validation/violation.ts";
import type { Kind } from "./kind.ts";
import { selectorLink } from "./link.ts";

function* checkBudget(object: JsonObject): Generator<Violation> {
  if (["minAvailable", "maxUnavailable"].every((key) => at(object, "spec", key) !== undefined)) {
    yield invalid(["spec"], "may not have both `minAvailable` and `maxUnavailable`");
  }
}

export const podDisruptionBudget: Kind = {
  groupKind: "policy/PodDisruptionBudget",
  nameFormat: PATH_SEGMENT,
  validate: checkBudget,
  links: ({ object, ref }) => selectorLink("spec.selector", "pods", ref.namespace, at(object, "spec", "selector")),
};
