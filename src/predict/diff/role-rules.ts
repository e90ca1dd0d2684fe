import { type Json, listAt } from "../../model/json.ts";
import type { RoleRights, Upgrade } from "../../model/upgrade.ts";
import { groupBy, unique } from "../../util/group.ts";
import type { Change } from "./changes.ts";

const ROLES = ["rbac.authorization.k8s.io/Role", "rbac.authorization.k8s.io/ClusterRole"];

/** One verb on one resource. `name` is `*` for every object. */
interface Right {
  group: string;
  resource: string;
  name: string;
  verb: string;
}

function rightsOf(role: Json | undefined): Right[] {
  return listAt(role, "rules").flatMap((rule) => {
    const field = (name: string): string[] => listAt(rule, name).map(String);
    const names = field("resourceNames").length ? field("resourceNames") : ["*"];
    const targets = [
      ...field("apiGroups").flatMap((group) => field("resources").map((resource) => ({ group, resource }))),
      ...field("nonResourceURLs").map((resource) => ({ group: "", resource })),
    ];
    return targets.flatMap((target) =>
      names.flatMap((name) => field("verbs").map((verb) => ({ ...target, name, verb }))),
    );
  });
}

function covers(held: Right, right: Right): boolean {
  return (["group", "resource", "name", "verb"] as const).every((part) => ["*", right[part]].includes(held[part]));
}

/** As kubectl writes it: `deployments.apps`, with a name after it if there is one. */
function resourceOf({ group, resource, name }: Right): string {
  return `${resource}${group && `.${group}`}${name === "*" ? "" : ` ${name}`}`;
}

function beyond(role: string, rights: Right[], others: Right[]): RoleRights[] {
  const more = rights.filter((right) => !others.some((held) => covers(held, right)));
  return groupBy(more, resourceOf).map((group) => ({
    role,
    resource: resourceOf(group[0]),
    verbs: unique(group.map(({ verb }) => verb)),
  }));
}

/** What each role allows on one side alone, however its rules are split or ordered. */
export function rightsChanges(changes: Change[]): Pick<Upgrade, "rightsGained" | "rightsLost"> {
  const roles = changes
    .filter(({ manifest }) => ROLES.some((kind) => manifest.is(kind)))
    .map(({ manifest: { ref }, before, after }) => ({
      role: `${ref.kind}/${ref.name}`,
      old: rightsOf(before?.object),
      now: rightsOf(after?.object),
    }));
  return {
    rightsGained: roles.flatMap(({ role, old, now }) => beyond(role, now, old)),
    rightsLost: roles.flatMap(({ role, old, now }) => beyond(role, old, now)),
  };
}
