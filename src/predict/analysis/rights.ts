import type { Json } from "../../model/json.ts";
import { listAt, stringAt } from "../../model/json.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { code } from "../../model/prose.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { roleOf } from "../cluster/kinds/role-binding.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";

export const RBAC = "rbac.authorization.k8s.io";

/** Rights in every namespace that amount to control of the cluster. */
export type Power = "cluster-admin" | "all-secrets";

const BUILT_IN_ROLES: Readonly<Record<string, Power>> = {
  "cluster-admin": "cluster-admin",
  admin: "all-secrets",
  edit: "all-secrets",
};

function allows(rule: Json, group: string, resource: string, verbs: string[]): boolean {
  const has = (field: string, wanted: string[]): boolean =>
    listAt(rule, field).some((item) => item === "*" || wanted.includes(String(item)));
  return (
    !listAt(rule, "resourceNames").length &&
    has("apiGroups", [group]) &&
    has("resources", [resource]) &&
    has("verbs", verbs)
  );
}

/** Whoever can raise a role, bind any role, or act as any group can make themselves cluster-admin. */
function powerOf(role: Manifest | undefined, name: string): Power | undefined {
  if (!role) return Object.hasOwn(BUILT_IN_ROLES, name) ? BUILT_IN_ROLES[name] : undefined;
  const rules = listAt(role.object, "rules");
  if (
    rules.some(
      (rule) => allows(rule, RBAC, "clusterroles", ["escalate", "bind"]) || allows(rule, "", "groups", ["impersonate"]),
    )
  )
    return "cluster-admin";
  return rules.some((rule) => allows(rule, "", "secrets", ["get", "list", "watch"])) ? "all-secrets" : undefined;
}

export interface Grant {
  /** Such as "Group `system:authenticated`". */
  subject: string;
  power: Power;
  binding: Manifest;
  role: Ref;
}

export function grantsIn(cluster: ClusterState): Grant[] {
  return cluster.ofKind(`${RBAC}/ClusterRoleBinding`).flatMap(({ stored: binding }) => {
    const role = roleOf(binding);
    const power = powerOf(cluster.get(role)?.stored, role.name);
    if (!power) return [];
    return listAt(binding.object, "subjects").map((subject) => {
      const name = [stringAt(subject, "namespace"), stringAt(subject, "name")].filter(Boolean).join("/");
      return { subject: `${stringAt(subject, "kind")} ${code(name)}`, power, binding, role };
    });
  });
}
