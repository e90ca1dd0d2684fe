import type { JsonObject } from "../json.ts";
import { listAt, numberAt } from "../json.ts";

/** An object that the cluster holds, under a hash of its content. */
export interface HeldObject {
  hash: string;
  object: JsonObject;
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
  kyvernoPolicies: HeldObject[];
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
  /** The server has it against an update that changes nothing, too. */
  isDoubtful?: boolean;
}

export interface AdmissionAnswer {
  refusals: Objection[];
  warnings: Objection[];
  /** The API server did not judge the write, so the model's own tables stand. */
  isInconclusive?: boolean;
  /** The policies that could not be evaluated. */
  unevaluated?: string[];
}

/** Stands for a value that the cluster chose and Git does not hold. */
export const ASSIGNED = "assigned-by-the-cluster";

export const ADMISSION_POLICY = "admissionregistration.k8s.io/ValidatingAdmissionPolicy";
export const ADMISSION_BINDING = "admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding";

/** The node ports that a Service asks for by number. */
export function nodePortsOf(service: JsonObject): number[] {
  const ports = listAt(service, "spec", "ports").map((port) => numberAt(port, "nodePort"));
  return [...ports, numberAt(service, "spec", "healthCheckNodePort")].flatMap((port) => port || []);
}
