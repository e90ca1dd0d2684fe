import type { JsonObject } from "../../../model/json.ts";
import { at, listAt } from "../../../model/json.ts";
import type { Violation } from "../validation/violation.ts";
import { invalid } from "../validation/violation.ts";
import type { Kind } from "./kind.ts";

function* checkRules(object: JsonObject): Generator<Violation> {
  for (const [index, rule] of listAt(object, "rules").entries()) {
    if (at(rule, "nonResourceURLs")) continue;
    for (const key of ["apiGroups", "resources"])
      if (!at(rule, key)) yield invalid(["rules", index, key], "is required");
  }
}

export const role: Kind = { groupKind: "rbac.authorization.k8s.io/Role", validate: checkRules };
export const clusterRole: Kind = { ...role, groupKind: "rbac.authorization.k8s.io/ClusterRole" };
