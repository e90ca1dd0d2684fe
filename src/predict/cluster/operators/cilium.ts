import type { Json, Path } from "../../../model/json.ts";
import { at, listAt, objectAt, stringAt } from "../../../model/json.ts";
import { formatPath, matchPaths } from "../../../model/path.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Link } from "../kinds/link.ts";
import { linksAt, selectorLink } from "../kinds/link.ts";
import { onPorts } from "../kinds/network-policy.ts";
import type { Operator } from "./operator.ts";
import { clusterScopedKind } from "./operator.ts";

const NAMESPACE_LABEL = "io.kubernetes.pod.namespace";
/** Cilium gives endpoints these labels itself, so no pod template shows them. */
const OWN_LABEL = /^reserved:|^io\.cilium\.|^io\.kubernetes\.pod\.namespace$/;
const CLUSTER_SCOPED = [
  "BGPAdvertisement",
  "BGPClusterConfig",
  "BGPPeerConfig",
  "L2AnnouncementPolicy",
  "LoadBalancerIPPool",
];

const withoutSource = (key: string): string => key.replace(/^(k8s|any):/, "");

function endpointLinks({ object, ref }: Manifest, path: Path): Link[] {
  const given = Object.entries(objectAt(object, ...path, "matchLabels"));
  const { [NAMESPACE_LABEL]: namespace = ref.namespace, ...matchLabels } = Object.fromEntries(
    given.map(([key, value]) => [withoutSource(key), String(value)]),
  );
  const matchExpressions = listAt(object, ...path, "matchExpressions").map((one) => ({
    ...objectAt(one),
    key: withoutSource(stringAt(one, "key") ?? ""),
  }));
  const keys = [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)];
  if (!namespace || keys.some((key) => OWN_LABEL.test(key))) return [];
  return selectorLink(formatPath(path), "pods", namespace, { matchLabels, matchExpressions });
}

function ruleLinks(policy: Manifest, root: string): Link[] {
  const { object, ref } = policy;
  const places = (pattern: string): Path[] => matchPaths(object, `${root}.${pattern}`);
  const portsOf = (rule: Json | undefined): Json[] => listAt(rule, "toPorts").flatMap((one) => listAt(one, "ports"));
  const services = linksAt(policy, `${root}.egress.*.toServices.*.k8sService`, (service) => {
    const name = stringAt(service, "serviceName");
    const namespace = stringAt(service, "namespace") ?? ref.namespace;
    const isKnown = name && name !== "kubernetes" && namespace;
    return isKnown ? { type: "object", ref: { group: "", kind: "Service", namespace, name } } : undefined;
  });
  return [
    ...places("endpointSelector").flatMap((path) => {
      const inbound = listAt(object, ...path.slice(0, -1), "ingress").map(portsOf);
      return onPorts(endpointLinks(policy, path), inbound.every(({ length }) => length) ? inbound.flat() : []);
    }),
    ...places("ingress.*.fromEndpoints.*").flatMap((path) => endpointLinks(policy, path)),
    ...places("egress.*.toEndpoints.*").flatMap((path) =>
      onPorts(endpointLinks(policy, path), portsOf(at(object, ...path.slice(0, -2)))),
    ),
    ...services,
  ];
}

const links = (policy: Manifest): Link[] => ["spec", "specs.*"].flatMap((root) => ruleLinks(policy, root));

export const cilium: Operator = {
  name: "Cilium",
  kinds: [
    { groupKind: "cilium.io/CiliumNetworkPolicy", links },
    { ...clusterScopedKind("cilium.io/CiliumClusterwideNetworkPolicy"), links },
    ...CLUSTER_SCOPED.map((kind) => clusterScopedKind(`cilium.io/Cilium${kind}`)),
  ],
};
