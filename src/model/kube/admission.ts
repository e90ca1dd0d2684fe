import type { JsonObject } from "../json.ts";
import { listAt, numberAt } from "../json.ts";
import type { UncheckedCause } from "../unchecked.ts";

/** An object that the cluster holds, under a hash of its content. */
export interface HeldObject {
  hash: string;
  object: JsonObject;
}

/** A Kyverno policy or exception, in the form that Kyverno's CLI can run. */
export interface HeldPolicy extends HeldObject {
  /** It may refuse or change this write, so the write is not checked if the policy cannot be run. */
  isNeeded: boolean;
}

/** "Would the cluster take this write?" It holds all that the answer depends on, so equal ids have equal answers. */
export interface AdmissionQuestion {
  id: string;
  kubernetesVersion: string;
  /** `apply` is a server-side apply that creates the object. `patch` stands for either apply to an existing one. */
  verb: "create" | "apply" | "patch" | "replace" | "delete";
  /** The manifest; for `patch`, the object as the apply leaves it. */
  object: JsonObject;
  /** The object before the write. */
  stored?: JsonObject;
  /** Its Namespace, CRD, quotas and LimitRanges, the admission policies, and Services that have its node ports. */
  surroundings: HeldObject[];
  kyvernoPolicies: HeldPolicy[];
  /** Kyverno's CLI runs a CEL policy only on built-in kinds, so to those a custom resource is shown as this kind. */
  celKind?: string;
  /** False for a custom resource whose CRD we do not have: only Kyverno can judge it. */
  isServed: boolean;
}

export type Objector = "validation" | "pod-security" | "limit-range" | "quota" | "admission-policy" | "kyverno";

export interface Objection {
  by: Objector;
  /** The name of the policy or quota. */
  policy?: string;
  /** As the API server writes it: `spec.ports[0].nodePort`. */
  field?: string;
  /** The program's own words, without Secret values. */
  message: string;
  /** The server refuses an empty update for the same reason, so the fault may lie in our copy of the stored object. */
  isDoubtful?: boolean;
  /** It says that a field cannot change. */
  isImmutable?: boolean;
}

export interface AdmissionAnswer {
  refusals: Objection[];
  warnings: Objection[];
  /** The API server did not judge the write, so the tables of immutable fields stand. */
  isInconclusive?: boolean;
  /** What cannot be checked offline, such as a webhook, each in a few words. */
  unevaluated?: string[];
  /** What should have been judged, and was not. Such an answer is never kept. */
  gaps?: UncheckedCause[];
}

/** Stands for a value that the cluster chose and Git does not hold. */
export const ASSIGNED = "assigned-by-the-cluster";
/** Stands for a Service's assigned address where the API server needs a real one. */
export const SERVICE_ADDRESS = "10.96.255.254";

export const ADMISSION_POLICY = "admissionregistration.k8s.io/ValidatingAdmissionPolicy";
export const ADMISSION_BINDING = "admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding";

/** Spares parsing most Services. It is true of `nodePort` and `healthCheckNodePort`. */
export function mayHaveNodePorts(text: string): boolean {
  return /[nN]odePort/.test(text);
}

/** The node ports that a Service asks for by number. */
export function nodePortsOf(service: JsonObject): number[] {
  const ports = listAt(service, "spec", "ports").map((port) => numberAt(port, "nodePort"));
  return [...ports, numberAt(service, "spec", "healthCheckNodePort")].flatMap((port) => port || []);
}
