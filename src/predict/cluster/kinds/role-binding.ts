import type { JsonObject } from "../../../model/json.ts";
import { at, listAt, stringAt } from "../../../model/json.ts";
import type { Violation } from "../validation/violation.ts";
import { invalid } from "../validation/violation.ts";
import type { Kind } from "./kind.ts";

function* checkBinding(object: JsonObject): Generator<Violation> {
  const isClusterWide = object.kind === "ClusterRoleBinding";
  if (isClusterWide && stringAt(object, "roleRef", "kind") === "Role")
    yield invalid(["roleRef", "kind"], "must be `ClusterRole`");
  for (const [index, subject] of listAt(object, "subjects").entries()) {
    if (!at(subject, "name")) yield invalid(["subjects", index, "name"], "is required");
    if (isClusterWide && at(subject, "kind") === "ServiceAccount" && !at(subject, "namespace")) {
      yield invalid(["subjects", index, "namespace"], "is required");
    }
  }
}

export const roleBinding: Kind = {
  groupKind: "rbac.authorization.k8s.io/RoleBinding",
  validate: checkBinding,
  immutable: () => ["roleRef"],
};
export const clusterRoleBinding: Kind = { ...roleBinding, groupKind: "rbac.authorization.k8s.io/ClusterRoleBinding" };
