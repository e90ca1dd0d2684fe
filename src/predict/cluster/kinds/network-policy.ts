import type { Json, Path } from "../../../model/json.ts";
import { at, listAt, objectAt, stringAt } from "../../../model/json.ts";
import { containersOf, podLabelsOf } from "../../../model/kube/pods.ts";
import { kindPlace } from "../../../model/kube/reach.ts";
import { formatPath, matchPaths } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import { NETWORK_POLICY } from "../api/kind-names.ts";
import type { Manifest } from "../api/manifest.ts";
import type { ClusterState } from "../state/cluster.ts";
import type { Kind } from "./kind.ts";
import type { Link } from "./link.ts";
import { selectorLink } from "./link.ts";

/** A peer's namespace, where its selector names exactly one. */
function namespaceOf(peer: Json | undefined, own: string): string | undefined {
  const selector = at(peer, "namespaceSelector");
  return selector ? stringAt(selector, "matchLabels", "kubernetes.io/metadata.name") : own;
}

/** A policy sees a connection after a Service has translated its port, so the Service's own number opens nothing. */
function portRefusal(allowed: string[], workloads: Manifest[], cluster: ClusterState): string | undefined {
  const declared = workloads.flatMap(({ object }) => containersOf(object)).flatMap((one) => listAt(one, "ports"));
  const idle = allowed.filter((port) => !declared.some((one) => String(at(one, "containerPort")) === port));
  const [first] = workloads;
  for (const { stored } of idle.length && first ? cluster.inNamespace(first.ref.namespace, "/Service") : []) {
    const selector = Object.entries(objectAt(stored.object, "spec", "selector"));
    const isSelected = ({ object }: Manifest): boolean =>
      selector.every(([key, value]) => podLabelsOf(object)[key] === value);
    for (const port of selector.length && workloads.some(isSelected) ? listAt(stored.object, "spec", "ports") : []) {
      const target = at(port, "targetPort") ?? at(port, "port");
      const number =
        at(
          declared.find((one) => at(one, "name") === target),
          "containerPort",
        ) ?? target;
      if (idle.includes(String(at(port, "port"))) && ![target, number].some((one) => allowed.includes(String(one))))
        return `the rule allows port ${at(port, "port")}, which is that of Service ${code(stored.ref.name)}, and the pods listen on ${number}`;
    }
  }
  return undefined;
}

/** For the links of a network policy to the pods on whose `ports` a rule allows connections. */
export function onPorts(links: Link[], ports: Json[]): Link[] {
  if (!ports.length || ports.some((port) => at(port, "endPort"))) return links;
  const allowed = ports.map((port) => String(at(port, "port")));
  return links.map((link) => ({
    ...link,
    consent: (found, cluster) => ({ refusal: portRefusal(allowed, found, cluster) }),
  }));
}

function links({ object, ref }: Manifest): Link[] {
  const toPods = (path: Path): Link[] => {
    const namespace = namespaceOf(at(object, ...path), ref.namespace);
    const selector = at(object, ...path, "podSelector");
    return namespace ? selectorLink(formatPath([...path, "podSelector"]), "pods", namespace, selector) : [];
  };
  const inbound = listAt(object, "spec", "ingress").map((rule) => listAt(rule, "ports"));
  return [
    ...onPorts(toPods(["spec"]), inbound.every(({ length }) => length) ? inbound.flat() : []),
    ...matchPaths(object, "spec.ingress.*.from.*").flatMap(toPods),
    ...matchPaths(object, "spec.egress.*.to.*").flatMap((path) =>
      onPorts(toPods(path), listAt(object, ...path.slice(0, -2), "ports")),
    ),
  ];
}

/** These can allow what a namespace's own policies do not. */
const CLUSTER_WIDE = [
  "cilium.io/CiliumClusterwideNetworkPolicy",
  "projectcalico.org/GlobalNetworkPolicy",
  "crd.projectcalico.org/GlobalNetworkPolicy",
  "policy.networking.k8s.io/AdminNetworkPolicy",
];

export const networkPolicy: Kind = { groupKind: NETWORK_POLICY, links, reads: () => CLUSTER_WIDE.map(kindPlace) };
