import { at, type JsonObject, listAt, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import { matchPaths } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import { invalid, type Violation } from "../violation.ts";
import { checkFormat, checkLabels, DATA_KEY, DNS_LABEL, HOST } from "./names.ts";
import { checkPort, checkUnique } from "./pod.ts";

type Check = (object: JsonObject) => Iterable<Violation>;

const MEBIBYTE = 1024 * 1024;
const SECRET_KEYS: ReadonlyMap<string, string[]> = new Map([
  ["kubernetes.io/tls", ["tls.crt", "tls.key"]],
  ["kubernetes.io/dockerconfigjson", [".dockerconfigjson"]],
  ["kubernetes.io/ssh-auth", ["ssh-privatekey"]],
]);

function* checkData(object: JsonObject): Generator<Violation> {
  let size = 0;
  for (const field of ["data", "binaryData"]) {
    for (const [key, value] of Object.entries(objectAt(object, field))) {
      yield* checkFormat(key, DATA_KEY, [field, key]);
      size += Buffer.byteLength(String(value), object.kind === "Secret" || field === "binaryData" ? "base64" : "utf8");
    }
  }
  if (size > MEBIBYTE) yield invalid(["data"], `holds ${size} bytes, and may hold ${MEBIBYTE}`);
  for (const key of SECRET_KEYS.get(stringAt(object, "type") ?? "") ?? []) {
    if (at(object, "data", key) === undefined) yield invalid(["data", key], "is required for this type of Secret");
  }
}

function* checkService(object: JsonObject): Generator<Violation> {
  const [type, ports] = [stringAt(object, "spec", "type"), listAt(object, "spec", "ports")];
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

function* checkIngress(object: JsonObject): Generator<Violation> {
  if (!at(object, "spec", "defaultBackend") && !at(object, "spec", "rules"))
    yield invalid(["spec"], "needs `rules` or a `defaultBackend`");
  for (const path of [...matchPaths(object, "spec.rules.*.host"), ...matchPaths(object, "spec.tls.*.hosts.*")]) {
    yield* checkFormat(at(object, ...path), HOST, path);
  }
  for (const path of matchPaths(object, "spec.rules.*.http.paths.*")) {
    const route = stringAt(object, ...path, "path") ?? "";
    const mayBeEmpty = stringAt(object, ...path, "pathType") === "ImplementationSpecific";
    if (!route.startsWith("/") && !(mayBeEmpty && !route)) yield invalid([...path, "path"], "must start with `/`");
    const port = at(object, ...path, "backend", "service", "port");
    if (at(port, "name") && at(port, "number"))
      yield invalid([...path, "backend", "service", "port"], "has both a name and a number");
  }
}

function* checkClaim(object: JsonObject): Generator<Violation> {
  for (const path of [
    ["spec", "accessModes"],
    ["spec", "resources", "requests", "storage"],
  ]) {
    if (at(object, ...path) === undefined) yield invalid(path, "is required");
  }
}

function* checkBudget(object: JsonObject): Generator<Violation> {
  if (["minAvailable", "maxUnavailable"].every((key) => at(object, "spec", key) !== undefined)) {
    yield invalid(["spec"], "may not have both `minAvailable` and `maxUnavailable`");
  }
}

function* checkAutoscaler(object: JsonObject): Generator<Violation> {
  if ((numberAt(object, "spec", "maxReplicas") ?? Number.NaN) < (numberAt(object, "spec", "minReplicas") ?? 1)) {
    yield invalid(["spec", "maxReplicas"], "must be at least `minReplicas`");
  }
}

function* checkBinding(object: JsonObject): Generator<Violation> {
  const isClusterWide = object.kind === "ClusterRoleBinding";
  if (isClusterWide && stringAt(object, "roleRef", "kind") === "Role")
    yield invalid(["roleRef", "kind"], "must be `ClusterRole`");
  for (const [index, subject] of listAt(object, "subjects").entries()) {
    if (!at(subject, "name")) yield invalid(["subjects", index, "name"], "is required");
    if (isClusterWide && at(subject, "kind") === "ServiceAccount" && !at(subject, "namespace")) {
      yield invalid(["subjects", index, "namespace"], "is required");
    }
  }
}

function* checkRules(object: JsonObject): Generator<Violation> {
  for (const [index, rule] of listAt(object, "rules").entries()) {
    if (at(rule, "nonResourceURLs")) continue;
    for (const key of ["apiGroups", "resources"])
      if (!at(rule, key)) yield invalid(["rules", index, key], "is required");
  }
}

function* checkDefinition(object: JsonObject): Generator<Violation> {
  const name = `${stringAt(object, "spec", "names", "plural")}.${stringAt(object, "spec", "group")}`;
  if (stringAt(object, "metadata", "name") !== name) yield invalid(["metadata", "name"], `must be ${code(name)}`);
  if (listAt(object, "spec", "versions").filter((version) => at(version, "storage")).length !== 1) {
    yield invalid(["spec", "versions"], "must have exactly one storage version");
  }
}

/** What the API server checks of a normalised object beyond its schema. */
export const KIND_CHECKS: ReadonlyMap<string, Check> = new Map([
  ["/ConfigMap", checkData],
  ["/Secret", checkData],
  ["/Service", checkService],
  ["/PersistentVolumeClaim", checkClaim],
  ["apiextensions.k8s.io/CustomResourceDefinition", checkDefinition],
  ["autoscaling/HorizontalPodAutoscaler", checkAutoscaler],
  ["networking.k8s.io/Ingress", checkIngress],
  ["policy/PodDisruptionBudget", checkBudget],
  ["rbac.authorization.k8s.io/ClusterRole", checkRules],
  ["rbac.authorization.k8s.io/Role", checkRules],
  ["rbac.authorization.k8s.io/ClusterRoleBinding", checkBinding],
  ["rbac.authorization.k8s.io/RoleBinding", checkBinding],
]);
