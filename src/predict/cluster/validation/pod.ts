import {
  at,
  type Json,
  type JsonObject,
  listAt,
  numberAt,
  objectAt,
  type Path,
  stringAt,
} from "../../../model/json.ts";
import { parseQuantity } from "../../../model/kube/quantity.ts";
import { code } from "../../../model/prose.ts";
import { checkFormat, checkLabels, DNS_LABEL, PORT_NAME } from "./names.ts";
import { invalid, type Violation } from "./violation.ts";

const HANDLERS = ["exec", "httpGet", "tcpSocket", "grpc"];

export function* checkPort(value: Json | undefined, path: Path): Generator<Violation> {
  if (typeof value === "number" && (value < 1 || value > 65535)) yield invalid(path, "must be between 1 and 65535");
  yield* checkFormat(value, PORT_NAME, path);
}

export function* checkUnique(items: Json[], field: string, path: Path): Generator<Violation> {
  const values = items.map((item) => at(item, field));
  for (const [index, value] of values.entries()) {
    if (value !== undefined && values.indexOf(value) < index) yield invalid([...path, index, field], "appears twice");
  }
}

function* checkProbes(container: Json, path: Path): Generator<Violation> {
  for (const name of ["livenessProbe", "readinessProbe", "startupProbe"]) {
    const probe = at(container, name);
    if (!probe) continue;
    const handlers = HANDLERS.filter((handler) => at(probe, handler));
    if (handlers.length !== 1)
      yield invalid([...path, name], `must have exactly one of ${HANDLERS.map(code).join(", ")}`);
    for (const handler of handlers) yield* checkPort(at(probe, handler, "port"), [...path, name, handler, "port"]);
    if (name !== "readinessProbe" && (numberAt(probe, "successThreshold") ?? 1) > 1) {
      yield invalid([...path, name, "successThreshold"], "must be 1");
    }
  }
}

function* checkContainer(container: Json, path: Path, volumes: (Json | undefined)[]): Generator<Violation> {
  yield* checkFormat(at(container, "name"), DNS_LABEL, [...path, "name"]);
  for (const [index, port] of listAt(container, "ports").entries()) {
    yield* checkPort(at(port, "containerPort"), [...path, "ports", index, "containerPort"]);
    yield* checkFormat(at(port, "name"), PORT_NAME, [...path, "ports", index, "name"]);
  }
  yield* checkUnique(listAt(container, "ports"), "name", [...path, "ports"]);
  for (const [index, variable] of listAt(container, "env").entries()) {
    if (at(variable, "value") && at(variable, "valueFrom"))
      yield invalid([...path, "env", index], "has both `value` and `valueFrom`");
  }
  for (const [index, mount] of listAt(container, "volumeMounts").entries()) {
    if (!volumes.includes(at(mount, "name")))
      yield invalid([...path, "volumeMounts", index], "names a volume that the pod does not have");
  }
  yield* checkUnique(listAt(container, "volumeMounts"), "mountPath", [...path, "volumeMounts"]);
  for (const [resource, request] of Object.entries(objectAt(container, "resources", "requests"))) {
    const wanted = parseQuantity(request);
    const limit = parseQuantity(at(container, "resources", "limits", resource));
    if (wanted !== undefined && limit !== undefined && wanted > limit) {
      yield invalid([...path, "resources", "requests", resource], "is greater than its limit");
    }
  }
  if (
    at(container, "securityContext", "privileged") === true &&
    at(container, "securityContext", "allowPrivilegeEscalation") === false
  ) {
    yield invalid([...path, "securityContext"], "cannot be privileged and forbid privilege escalation");
  }
  yield* checkProbes(container, path);
}

/** `claims` are a StatefulSet's claim templates, which its pods may mount. */
export function* checkPodSpec(root: JsonObject, path: Path, claims: Json[]): Generator<Violation> {
  const spec = objectAt(root, ...path);
  const volumes = listAt(spec, "volumes");
  const mountable = [
    ...volumes.map((volume) => at(volume, "name")),
    ...claims.map((claim) => at(claim, "metadata", "name")),
  ];
  for (const [index, volume] of volumes.entries()) {
    yield* checkFormat(at(volume, "name"), DNS_LABEL, [...path, "volumes", index, "name"]);
    if (Object.keys(objectAt(volume)).length > 2)
      yield invalid([...path, "volumes", index], "has more than one type of volume");
  }
  yield* checkUnique(volumes, "name", [...path, "volumes"]);
  for (const group of ["initContainers", "containers"]) {
    for (const [index, container] of listAt(spec, group).entries())
      yield* checkContainer(container, [...path, group, index], mountable);
    yield* checkUnique(listAt(spec, group), "name", [...path, group]);
  }
  for (const [index, toleration] of listAt(spec, "tolerations").entries()) {
    if (stringAt(toleration, "operator") === "Exists" && at(toleration, "value")) {
      yield invalid([...path, "tolerations", index, "value"], "must be empty when the operator is `Exists`");
    }
  }
  yield* checkLabels(root, [...path, "nodeSelector"]);
}
