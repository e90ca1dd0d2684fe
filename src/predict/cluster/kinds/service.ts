import type { JsonObject, Path } from "../../../model/json.ts";
import { at, isObject, listAt, objectAt, stringAt } from "../../../model/json.ts";
import { ASSIGNED } from "../../../model/kube/admission.ts";
import { withField, withFieldIfUnset } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import type { Manifest } from "../api/manifest.ts";
import { checkFormat, checkLabels, DNS_LABEL } from "../validation/names.ts";
import { checkPort, checkUnique } from "../validation/pod.ts";
import type { Violation } from "../validation/violation.ts";
import { invalid } from "../validation/violation.ts";
import type { Kind } from "./kind.ts";
import type { Link } from "./link.ts";
import { selectorLink } from "./link.ts";

function* checkService(object: JsonObject): Generator<Violation> {
  const type = stringAt(object, "spec", "type");
  const ports = listAt(object, "spec", "ports");
  const isHeadless = stringAt(object, "spec", "clusterIP") === "None";
  if (!ports.length && !isHeadless && type !== "ExternalName") yield invalid(["spec", "ports"], "is required");
  if (isHeadless && (type === "NodePort" || type === "LoadBalancer")) {
    yield invalid(["spec", "clusterIP"], `may not be \`None\` for a Service of type ${code(type)}`);
  }
  if (type === "ExternalName" && !at(object, "spec", "externalName"))
    yield invalid(["spec", "externalName"], "is required");
  const seen = new Set<string>();
  for (const [index, port] of ports.entries()) {
    const path = ["spec", "ports", index];
    if (ports.length > 1 && !at(port, "name"))
      yield invalid([...path, "name"], "is required when there are several ports");
    yield* checkFormat(at(port, "name"), DNS_LABEL, [...path, "name"]);
    for (const field of ["port", "targetPort"]) yield* checkPort(at(port, field), [...path, field]);
    if (type === "ClusterIP" && at(port, "nodePort"))
      yield invalid([...path, "nodePort"], "may not be set on a `ClusterIP` Service");
    const key = `${at(port, "port")}/${at(port, "protocol")}`;
    if (seen.has(key)) yield invalid(path, "repeats a port and protocol");
    seen.add(key);
  }
  yield* checkUnique(ports, "name", ["spec", "ports"]);
  yield* checkLabels(object, ["spec", "selector"]);
}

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
    const name = stringAt(port, "targetPort");
    return name ? selectorLink(`spec.ports[${index}].targetPort`, "pods", ref.namespace, selector, name) : [];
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

export const service: Kind = {
  groupKind: "/Service",
  nameFormat: {
    ...DNS_LABEL,
    pattern: /^[a-z]([-a-z0-9]*[a-z0-9])?$/,
    words: "lower-case letters, digits and `-`, starting with a letter",
  },
  validate: checkService,
  immutable(live, next) {
    const types = [live, next].map((object) => stringAt(object, "spec", "type"));
    const balancer = types.every((type) => type === "LoadBalancer") ? ["spec.loadBalancerClass"] : [];
    return types.includes("ExternalName") ? [] : ["spec.clusterIP", ...balancer];
  },
  assignOnCreate: (object) =>
    stringAt(object, "spec", "type") === "ExternalName" ? object : withFieldIfUnset(object, ADDRESS, ASSIGNED),
  assignOnUpdate,
  links,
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
