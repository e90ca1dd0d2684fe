import type { Json, JsonObject } from "../../model/json.ts";
import { at, listAt, stringAt } from "../../model/json.ts";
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

const EVERYONE: Readonly<Record<string, string>> = {
  "system:authenticated": "every user and service account",
  "system:authenticated:oauth": "every user",
  "system:serviceaccounts": "every service account",
  "system:unauthenticated": "anyone, with no login",
  "system:anonymous": "anyone, with no login",
};
const READS = ["get", "list", "watch"];
const CHANGES = /^(\*|create|update|patch|delete(collection)?|use|bind|escalate|impersonate)$/;

/** Whether a role can change anything, or read Secrets. */
function isPotent(role: Manifest | undefined, name: string): boolean {
  if (!role) return Object.hasOwn(BUILT_IN_ROLES, name) || /^system:openshift:scc:(?!restricted|nonroot)/.test(name);
  return listAt(role.object, "rules").some((rule) => {
    // Creating a review, as `kubectl auth can-i` does, only asks a question and changes nothing.
    const onlyAsks = listAt(rule, "resources").every((resource) => /reviews$/.test(String(resource)));
    const writes = listAt(rule, "verbs").some((verb) => CHANGES.test(String(verb)));
    return (writes && !onlyAsks) || allows(rule, "", "secrets", READS);
  });
}

/** An OpenShift constraint that allows more than the default one, or is chosen before it. */
function isPermissive(constraint: JsonObject): boolean {
  const allowsHost = Object.entries(constraint).some(
    ([key, value]) => /^allow(Host|Privileged)/.test(key) && value === true,
  );
  return allowsHost || Boolean(constraint.priority) || at(constraint, "runAsUser", "type") === "RunAsAny";
}

/** The groups that stand for everyone, to which a binding or an OpenShift constraint gives more than a view. */
export function grantsToEveryone(
  cluster: ClusterState,
  manifest: Manifest,
): { group: string; who: string; what: Ref }[] {
  const { object, ref } = manifest;
  const isConstraint = manifest.is("security.openshift.io/SecurityContextConstraints");
  if (!isConstraint && !(ref.group === RBAC && ref.kind.endsWith("Binding"))) return [];
  const named = isConstraint
    ? [...listAt(object, "groups"), ...listAt(object, "users")].map(String)
    : listAt(object, "subjects").map((subject) => stringAt(subject, "name") ?? "");
  const groups = named.filter((name) => Object.hasOwn(EVERYONE, name));
  const what = isConstraint ? ref : roleOf(manifest);
  const isBroad =
    groups.length > 0 && (isConstraint ? isPermissive(object) : isPotent(cluster.get(what)?.stored, what.name));
  return isBroad ? groups.map((group) => ({ group, who: EVERYONE[group] ?? "", what })) : [];
}
