import type { JsonObject } from "../../../model/json.ts";
import { at, listAt, stringAt } from "../../../model/json.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Violation } from "../validation/violation.ts";
import { invalid } from "../validation/violation.ts";
import type { Kind } from "./kind.ts";
import type { Link } from "./link.ts";
import { linksAt } from "./link.ts";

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

export function roleOf({ object, ref }: Manifest): Ref {
  const kind = stringAt(object, "roleRef", "kind") ?? "";
  return {
    group: ref.group,
    kind,
    namespace: kind === "Role" ? ref.namespace : "",
    name: stringAt(object, "roleRef", "name") ?? "",
  };
}

function links(binding: Manifest): Link[] {
  const accounts = linksAt(binding, "subjects.*", (subject) => {
    const namespace = stringAt(subject, "namespace") ?? binding.ref.namespace;
    const ref = { group: "", kind: "ServiceAccount", namespace, name: stringAt(subject, "name") ?? "" };
    return at(subject, "kind") === "ServiceAccount" && ref.name !== "default" ? { type: "object", ref } : undefined;
  });
  const role = roleOf(binding);
  const isKubernetesOwn = role.kind === "ClusterRole" && /^(view|edit|admin|cluster-admin|system:.*)$/.test(role.name);
  return isKubernetesOwn ? accounts : [{ field: "roleRef", target: { type: "object", ref: role } }, ...accounts];
}

export const roleBinding: Kind = {
  groupKind: "rbac.authorization.k8s.io/RoleBinding",
  validate: checkBinding,
  links,
  immutable: () => ["roleRef"],
};
export const clusterRoleBinding: Kind = { ...roleBinding, groupKind: "rbac.authorization.k8s.io/ClusterRoleBinding" };
