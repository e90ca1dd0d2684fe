import type { Json } from "../../../model/json.ts";
import { at, listAt, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import type { GroupKind, Ref } from "../../../model/kube/ref.ts";
import { refKey } from "../../../model/kube/ref.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "../kinds/kind.ts";
import type { Link, Route } from "../kinds/link.ts";
import { dependencyWaits, linksAt, specChanges } from "../kinds/link.ts";
import type { Operator } from "./operator.ts";

const GROUP = "gateway.networking.k8s.io";

function referenced(reference: Json | undefined, defaults: GroupKind, namespace: string): Ref {
  return {
    group: stringAt(reference, "group") ?? defaults.group,
    kind: stringAt(reference, "kind") ?? defaults.kind,
    namespace: stringAt(reference, "namespace") ?? namespace,
    name: stringAt(reference, "name") ?? "",
  };
}

function parentLinks(route: Manifest): Link[] {
  return linksAt(route, "spec.parentRefs.*", (parent) => ({
    type: "object",
    ref: referenced(parent, { group: GROUP, kind: "Gateway" }, route.ref.namespace),
    port: stringAt(parent, "sectionName"),
  }));
}

function links(route: Manifest): Link[] {
  const backends = linksAt(route, "spec.rules.*.backendRefs.*", (backend) => ({
    type: "object",
    ref: referenced(backend, { group: "", kind: "Service" }, route.ref.namespace),
    port: numberAt(backend, "port"),
  }));
  return [...backends, ...parentLinks(route)];
}

const refsOf = (all: Link[]): Ref[] => all.flatMap(({ target }) => (target.type === "object" ? target.ref : []));

function routes(route: Manifest): Route[] {
  const spec = at(route.object, "spec");
  const hosts = listAt(spec, "hostnames").map(String);
  const matches = listAt(spec, "rules").flatMap((rule) => (at(rule, "matches") ? listAt(rule, "matches") : [{}]));
  const describe = (match: Json): string => {
    const { path, ...others } = objectAt(match);
    const conditions = Object.keys(others).length ? ` with ${JSON.stringify(others)}` : "";
    return `${stringAt(path, "value") ?? "/"}${at(path, "type") === "Exact" ? " exactly" : ""}${conditions}`;
  };
  const scopes = parentLinks(route).flatMap(({ target }) =>
    target.type === "object" && target.ref.kind === "Gateway" ? `${refKey(target.ref)} ${target.port}` : [],
  );
  return scopes.flatMap((scope) =>
    hosts.flatMap((host) => matches.map((match) => ({ scope, host, match: describe(match) }))),
  );
}

/** Argo CD calls these Degraded when a backend is missing. With no Gateway they get no status, and stay Progressing. */
const checkedRoute: Omit<Kind, "groupKind"> = {
  links,
  *waits({ stored }, cluster) {
    const gateways = [...dependencyWaits(cluster, refsOf(parentLinks(stored)), "Progressing")];
    yield* gateways.length ? gateways : dependencyWaits(cluster, refsOf(links(stored)), "Degraded");
  },
  restartsOn: specChanges,
};

export const gatewayApi: Operator = {
  name: "Gateway API",
  kinds: [
    { ...checkedRoute, groupKind: `${GROUP}/HTTPRoute`, routes },
    { ...checkedRoute, groupKind: `${GROUP}/GRPCRoute` },
    ...["TCPRoute", "TLSRoute", "UDPRoute"].map((kind) => ({ groupKind: `${GROUP}/${kind}`, links })),
  ],
};
