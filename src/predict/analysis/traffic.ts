// Which connections between pods Git shows, and whether Kubernetes' network policies let them through.
import { selectorSchema, selects } from "../../model/argocd/application-set.ts";
import { at, type Json, listAt } from "../../model/json.ts";
import { containersOf, podLabelsOf, podSpecOf } from "../../model/kube/pods.ts";
import { NETWORK_POLICY } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { maySelectNamespace } from "../cluster/kinds/link.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";
import type { LinkGraph } from "./links.ts";

export type Direction = "ingress" | "egress";

/** A workload names a Service, which leads to the pods of another. */
export interface Connection {
  client: Manifest;
  service: Manifest;
  server: Manifest;
  /** The pod's port, by number and by name. Empty where the address leaves it open. */
  ports: Json[];
}

function podPorts(service: Manifest, server: Manifest, wanted: string | number | undefined): Json[] {
  const all = listAt(service.object, "spec", "ports");
  const entry = all.find((one) => (wanted === undefined ? all.length === 1 : at(one, "port") === wanted));
  const target = at(entry, "targetPort") ?? at(entry, "port");
  const spellings = containersOf(server.object)
    .flatMap((container) => listAt(container, "ports"))
    .map((one) => [at(one, "containerPort"), at(one, "name")].filter((spelling) => spelling !== undefined));
  return target ? (spellings.find((both) => both.includes(target)) ?? [target]) : [];
}

export function connectionsFrom(graph: LinkGraph, client: Manifest): Connection[] {
  if (!podSpecOf(client.object)) return [];
  return graph.from(client).flatMap(({ state, found: [service], target }) => {
    if (state !== "holds" || !service?.is("/Service")) return [];
    const servers = graph.from(service)[0]?.found.filter(({ key }) => key !== client.key) ?? [];
    return servers.map((server) => ({ client, service, server, ports: podPorts(service, server, target.port) }));
  });
}

function isSelected(selector: Json | undefined, pods: Manifest): boolean {
  const parsed = selectorSchema.safeParse(selector ?? {}).data;
  return !parsed || selects(parsed, podLabelsOf(pods.object));
}

/** The rules that apply to a workload's pods. Undefined if no policy isolates them, so that everything is allowed. */
function rulesFor(cluster: ClusterState, pods: Manifest, direction: Direction): Json[] | undefined {
  if (at(podSpecOf(pods.object), "hostNetwork")) return undefined;
  const specs = cluster
    .inNamespace(pods.ref.namespace, NETWORK_POLICY)
    .map(({ stored }) => stored.object.spec)
    .filter((spec) => {
      const types = listAt(spec, "policyTypes").map((type) => String(type).toLowerCase());
      const isImplied = direction === "ingress" || listAt(spec, "egress").length > 0;
      return (types.length ? types.includes(direction) : isImplied) && isSelected(at(spec, "podSelector"), pods);
    });
  return specs.length ? specs.flatMap((spec) => listAt(spec, direction)) : undefined;
}

function opens(rule: Json, ports: Json[]): boolean {
  const isOpen = (entry: Json): boolean => {
    const [first, last] = [at(entry, "port"), at(entry, "endPort")];
    return (
      !first || ports.some((port) => port === first || (Number(port) > Number(first) && Number(port) <= Number(last)))
    );
  };
  return !ports.length || !listAt(rule, "ports").length || listAt(rule, "ports").some(isOpen);
}

/** False only where it is sure. A block of addresses may hold any pod. */
export function mayPass(cluster: ClusterState, { client, server, ports }: Connection, direction: Direction): boolean {
  const [own, other, list] = direction === "ingress" ? [server, client, "from"] : [client, server, "to"];
  const isPeer = (peer: Json): boolean => {
    const namespaces = at(peer, "namespaceSelector");
    const isWithin = namespaces
      ? maySelectNamespace(cluster, namespaces, other.ref.namespace)
      : other.ref.namespace === own.ref.namespace;
    return at(peer, "ipBlock") !== undefined || (isWithin && isSelected(at(peer, "podSelector"), other));
  };
  const admits = (rule: Json): boolean =>
    opens(rule, ports) && (!listAt(rule, list).length || listAt(rule, list).some(isPeer));
  return rulesFor(cluster, own, direction)?.some(admits) ?? true;
}

/** OpenShift's DNS listens on the second. */
const DNS_PORTS = [53, 5353, "dns", "dns-tcp"];

export function mayResolveNames(cluster: ClusterState, client: Manifest): boolean {
  const leavesNamespace = (peer: Json): boolean => Boolean(at(peer, "namespaceSelector") ?? at(peer, "ipBlock"));
  const reachesDns = (rule: Json): boolean =>
    opens(rule, DNS_PORTS) && (!listAt(rule, "to").length || listAt(rule, "to").some(leavesNamespace));
  return rulesFor(cluster, client, "egress")?.some(reachesDns) ?? true;
}
