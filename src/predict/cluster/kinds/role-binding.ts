import { at, stringAt } from "../../../model/json.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "./kind.ts";
import type { Link } from "./link.ts";
import { linksAt, oftenBeyondGit } from "./link.ts";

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
  const toRole: Link[] = isKubernetesOwn ? [] : [{ field: "roleRef", target: { type: "object", ref: role } }];
  // Operators and distributions bring roles and accounts of their own.
  return oftenBeyondGit([...toRole, ...accounts]);
}

export const roleBinding: Kind = {
  groupKind: "rbac.authorization.k8s.io/RoleBinding",
  links,
  immutable: () => ["roleRef"],
};
export const clusterRoleBinding: Kind = { ...roleBinding, groupKind: "rbac.authorization.k8s.io/ClusterRoleBinding" };
