import type { Json } from "../../../model/json.ts";
import { at, listAt, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import type { GroupKind, Ref } from "../../../model/kube/ref.ts";
import { refKey } from "../../../model/kube/ref.ts";
import { code, list } from "../../../model/prose.ts";
import type { Manifest } from "../api/manifest.ts";
import { issuedSecrets } from "../kinds/ingress.ts";
import type { Kind } from "../kinds/kind.ts";
import type { Link, Route } from "../kinds/link.ts";
import { consentFor, dependencyWaits, linksAt, maySelectNamespace, specChanges } from "../kinds/link.ts";
import type { ClusterState } from "../state/cluster.ts";
import type { Operator } from "./operator.ts";

const GROUP = "gateway.networking.k8s.io";

const GATEWAY = `${GROUP}/Gateway`;

function referenced(reference: Json | undefined, defaults: GroupKind, namespace: string): Ref {
  return {
    group: stringAt(reference, "group") ?? defaults.group,
    kind: stringAt(reference, "kind") ?? defaults.kind,
    namespace: stringAt(reference, "namespace") ?? namespace,
    name: stringAt(reference, "name") ?? "",
  };
}

function sharesHost(a: string, b: string): boolean {
  const covers = (pattern: string, host: string): boolean => pattern.startsWith("*") && host.endsWith(pattern.slice(1));
  return a === b || covers(a, b) || covers(b, a);
}

/** Why no listener of a Gateway takes the route. */
function refusalOf(gateway: Manifest, route: Manifest, section: unknown, cluster: ClusterState): string | undefined {
  const { namespace } = route.ref;
  const open = listAt(gateway.object, "spec", "listeners").filter((listener) => {
    if (section !== undefined && at(listener, "name") !== section) return false;
    const allowed = at(listener, "allowedRoutes", "namespaces");
    if (at(allowed, "from") === "Selector") return maySelectNamespace(cluster, at(allowed, "selector"), namespace);
    return at(allowed, "from") === "All" || gateway.ref.namespace === namespace;
  });
  if (!open.length) return `\`allowedRoutes\` there leaves out the namespace ${code(namespace)}`;
  const hosts = listAt(route.object, "spec", "hostnames").map(String);
  const serves = (listener: Json): boolean =>
    hosts.some((host) => sharesHost(stringAt(listener, "hostname") ?? "*", host));
  return hosts.length && !open.some(serves) ? `it has no listener there for ${list(hosts.map(code))}` : undefined;
}

function parentLinks(route: Manifest): Link[] {
  const parents = linksAt(route, "spec.parentRefs.*", (parent) => ({
    type: "object",
    ref: referenced(parent, { group: GROUP, kind: "Gateway" }, route.ref.namespace),
    port: stringAt(parent, "sectionName"),
  }));
  return parents.map((link) => ({
    ...link,
    consent: ([gateway], cluster) =>
      gateway?.is(GATEWAY) && listAt(gateway.object, "spec", "listeners").length
        ? consentFor(cluster, route.ref.namespace, refusalOf(gateway, route, link.target.port, cluster))
        : {},
  }));
}

/** A reference into another namespace needs a ReferenceGrant there. */
function withGrant(from: Manifest, link: Link): Link {
  const { target } = link;
  if (target.type !== "object" || target.ref.namespace === from.ref.namespace) return link;
  const { kind, namespace, name } = target.ref;
  const permits = ({ object }: Manifest): boolean =>
    listAt(object, "spec", "from").some(
      (one) => at(one, "kind") === from.ref.kind && at(one, "namespace") === from.ref.namespace,
    ) && listAt(object, "spec", "to").some((one) => at(one, "kind") === kind && (at(one, "name") || name) === name);
  return {
    ...link,
    consent(_found, cluster) {
      const grants = cluster.inNamespace(namespace, `${GROUP}/ReferenceGrant`).map(({ stored }) => stored);
      const restsOn = grants.filter(permits);
      const isRefused = !restsOn.length && cluster.facts.isSeen(namespace);
      return { restsOn, refusal: isRefused ? `no ReferenceGrant in ${code(namespace)} lets it be used` : undefined };
    },
  };
}

function links(route: Manifest): Link[] {
  const backends = linksAt(route, "spec.rules.*.backendRefs.*", (backend) => ({
    type: "object",
    ref: referenced(backend, { group: "", kind: "Service" }, route.ref.namespace),
    port: numberAt(backend, "port"),
  }));
  return [...backends.map((link) => withGrant(route, link)), ...parentLinks(route)];
}

const CERTIFICATES = "spec.listeners.*.tls.certificateRefs.*";

function certificateLinks(gateway: Manifest): Link[] {
  const secrets = linksAt(gateway, CERTIFICATES, (secret) => ({
    type: "object",
    ref: referenced(secret, { group: "", kind: "Secret" }, gateway.ref.namespace),
  }));
  return secrets.map((link) => withGrant(gateway, { ...link, isOftenBeyondGit: true }));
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
    {
      groupKind: GATEWAY,
      links: certificateLinks,
      creates: (gateway) => issuedSecrets(gateway, `${CERTIFICATES}.name`),
      createsMore: true,
    },
    { ...checkedRoute, groupKind: `${GROUP}/HTTPRoute`, routes },
    { ...checkedRoute, groupKind: `${GROUP}/GRPCRoute` },
    ...["TCPRoute", "TLSRoute", "UDPRoute"].map((kind) => ({ groupKind: `${GROUP}/${kind}`, links })),
  ],
};
