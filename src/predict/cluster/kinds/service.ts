import type { JsonObject, Path } from "../../../model/json.ts";
import { at, isObject, listAt, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import { ASSIGNED } from "../../../model/kube/admission.ts";
import { withField, withFieldIfUnset } from "../../../model/path.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "./kind.ts";
import type { Link } from "./link.ts";
import { selectorLink } from "./link.ts";

const ADDRESS: Path = ["spec", "clusterIP"];

/** A Service keeps its address through an update that leaves it out, and drops what its new type has no use for. */
function assignOnUpdate(live: JsonObject, next: JsonObject): JsonObject {
  const type = stringAt(next, "spec", "type");
  const address = at(live, ...ADDRESS);
  if (type === "ExternalName") return at(next, ...ADDRESS) === address ? withField(next, ADDRESS, undefined) : next;
  const addressed = withFieldIfUnset(next, ADDRESS, address ?? ASSIGNED);
  if (type !== "ClusterIP" || stringAt(live, "spec", "type") === type) return addressed;
  const {
    externalTrafficPolicy: _policy,
    allocateLoadBalancerNodePorts: _allocate,
    ...spec
  } = objectAt(addressed, "spec");
  const oldPorts = listAt(live, "spec", "ports").map((port) => at(port, "nodePort"));
  const ports = listAt(spec, "ports").map((port) =>
    isObject(port) && oldPorts.includes(port.nodePort) ? withField(port, ["nodePort"], undefined) : port,
  );
  return { ...addressed, spec: { ...spec, ports } };
}

function links({ object, ref }: Manifest): Link[] {
  if (stringAt(object, "spec", "type") === "ExternalName") return [];
  const selector = { matchLabels: objectAt(object, "spec", "selector") };
  const toPorts = listAt(object, "spec", "ports").flatMap((port, index) => {
    const target = stringAt(port, "targetPort") ?? numberAt(port, "targetPort") ?? numberAt(port, "port");
    const links = target
      ? selectorLink(`spec.ports[${index}].targetPort`, "pods", ref.namespace, selector, target)
      : [];
    // A pod can listen on a port that it does not declare, so a number that is missing is no sure mistake.
    return links.map((link) => ({ ...link, isOftenBeyondGit: typeof target === "number" }));
  });
  return [...selectorLink("spec.selector", "pods", ref.namespace, selector), ...toPorts];
}

/** The annotations by which the clouds give a load balancer only a private address. */
const INTERNAL = /(load-balancer|lb)-(internal|private)[\w-]*":"(?!false)|load-balancer-(scheme|type)":"internal"/i;
const PRIVATE_RANGE = /^(10\.|192\.168\.|172\.(1[6-9]|2\d|3[01])\.|f[cd])/;

/** How a Service can be reached from outside the cluster, if it can. */
export function exposureOf({ object }: Manifest): string | undefined {
  const type = stringAt(object, "spec", "type");
  const ranges = listAt(object, "spec", "loadBalancerSourceRanges");
  const isPrivate =
    INTERNAL.test(JSON.stringify(at(object, "metadata", "annotations") ?? {})) ||
    (ranges.length > 0 && ranges.every((range) => PRIVATE_RANGE.test(String(range))));
  if (type === "LoadBalancer") return isPrivate ? undefined : "a load balancer";
  if (type === "NodePort") return "a port on every node";
  return listAt(object, "spec", "externalIPs").length ? "an external address" : undefined;
}

/** OpenShift makes the Secret that this annotation names. */
const SERVING_CERTIFICATE = "openshift.io/serving-cert-secret-name";

export const service: Kind = {
  groupKind: "/Service",
  immutable(live, next) {
    const types = [live, next].map((object) => stringAt(object, "spec", "type"));
    const balancer = types.every((type) => type === "LoadBalancer") ? ["spec.loadBalancerClass"] : [];
    return types.includes("ExternalName") ? [] : ["spec.clusterIP", ...balancer];
  },
  assignOnCreate: (object) =>
    stringAt(object, "spec", "type") === "ExternalName" ? object : withFieldIfUnset(object, ADDRESS, ASSIGNED),
  assignOnUpdate,
  links,
  creates({ content }) {
    const annotations = content.mentions(SERVING_CERTIFICATE)
      ? objectAt(content.object(), "metadata", "annotations")
      : {};
    return Object.entries(annotations).flatMap(([key, name]) =>
      key.endsWith(SERVING_CERTIFICATE) ? { kind: "Secret", name: String(name) } : [],
    );
  },
  quotaUsage(object) {
    const spec = objectAt(object, "spec");
    const hasNodePorts =
      spec.type === "NodePort" || (spec.type === "LoadBalancer" && spec.allocateLoadBalancerNodePorts !== false);
    return [
      ["services.loadbalancers", spec.type === "LoadBalancer" ? 1 : 0],
      ["services.nodeports", hasNodePorts ? listAt(spec, "ports").length : 0],
    ];
  },
};
