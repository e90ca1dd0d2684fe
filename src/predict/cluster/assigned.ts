import { at, isObject, type Json, type JsonObject, listAt, objectAt, type Path, stringAt } from "../../model/json.ts";
import { withValue } from "../../model/path.ts";
import { CLAIM, JOB } from "./kinds.ts";

/** Stands for a value that the cluster chose and Git does not hold. */
export const ASSIGNED = "assigned-by-the-cluster";

const SERVICE_ADDRESS: Path = ["spec", "clusterIP"];

function set(object: JsonObject, path: Path, value: Json | undefined): JsonObject {
  const result = withValue(object, path, value);
  return isObject(result) ? result : object;
}

function fill(object: JsonObject, path: Path, value: Json | undefined): JsonObject {
  return at(object, ...path) === undefined ? set(object, path, value) : object;
}

/** Adds what the API server and its controllers give a new object, as far as later writes depend on it. */
export function assignOnCreate(groupKind: string, object: JsonObject): JsonObject {
  if (groupKind === "/Service" && stringAt(object, "spec", "type") !== "ExternalName") {
    return fill(object, SERVICE_ADDRESS, ASSIGNED);
  }
  if (groupKind === CLAIM) return fill(object, ["spec", "storageClassName"], ASSIGNED);
  if (groupKind === JOB && at(object, "spec", "manualSelector") !== true) {
    const label = "batch.kubernetes.io/controller-uid";
    const selected = fill(object, ["spec", "selector"], { matchLabels: { [label]: ASSIGNED } });
    return set(selected, ["spec", "template", "metadata", "labels", label], ASSIGNED);
  }
  return object;
}

export function bind(claim: JsonObject): JsonObject {
  return fill(claim, ["spec", "volumeName"], ASSIGNED);
}

/** A Service keeps its address through an update that leaves it out, and sheds what its new type has no use for. */
export function assignOnUpdate(groupKind: string, live: JsonObject, object: JsonObject): JsonObject {
  if (groupKind !== "/Service") return object;
  const [type, oldType] = [stringAt(object, "spec", "type"), stringAt(live, "spec", "type")];
  const address = at(live, ...SERVICE_ADDRESS);
  if (type === "ExternalName") {
    return at(object, ...SERVICE_ADDRESS) === address ? set(object, SERVICE_ADDRESS, undefined) : object;
  }
  const addressed = fill(object, SERVICE_ADDRESS, address ?? ASSIGNED);
  if (type !== "ClusterIP" || oldType === type) return addressed;
  const {
    externalTrafficPolicy: _policy,
    allocateLoadBalancerNodePorts: _allocate,
    ...spec
  } = objectAt(addressed, "spec");
  const oldPorts = listAt(live, "spec", "ports").map((port) => at(port, "nodePort"));
  const ports = listAt(spec, "ports").map((port) =>
    isObject(port) && oldPorts.includes(port.nodePort) ? set(port, ["nodePort"], undefined) : port,
  );
  return { ...addressed, spec: { ...spec, ports } };
}
