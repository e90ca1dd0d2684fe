// Policies, and workloads for them to judge.
import * as m from "../accuracy/random/manifests.ts";
import { edited } from "../predict/change.ts";

const ADMISSION = "admissionregistration.k8s.io/v1";

export const web = (replicas = 1, container = {}, spec = {}) =>
  edited(m.deployment("web"), (copy) => {
    Object.assign(copy.spec, { replicas, ...spec });
    Object.assign(m.podSpec(copy).containers[0], container);
  });

export function admissionPolicy(
  expression,
  { resource = "deployments", operations = ["CREATE", "UPDATE"], action = "Deny", policy = {}, binding = {} } = {},
) {
  const matchConstraints = {
    resourceRules: [{ apiGroups: ["*"], apiVersions: ["*"], operations, resources: [resource] }],
  };
  return [
    m.object(ADMISSION, "ValidatingAdmissionPolicy", "house", {
      spec: { matchConstraints, validations: [{ expression }], ...policy },
    }),
    m.object(ADMISSION, "ValidatingAdmissionPolicyBinding", "house", {
      spec: { policyName: "house", validationActions: [action], ...binding },
    }),
  ];
}

export const kyvernoPolicy = (name, kind, rule) =>
  m.object("kyverno.io/v1", "ClusterPolicy", name, {
    spec: { rules: [{ name, match: { any: [{ resources: { kinds: [kind] } }] }, ...rule }] },
  });

export const fewReplicas = (failureAction) =>
  kyvernoPolicy("few", "Deployment", {
    validate: { failureAction, message: "At most three", pattern: { spec: { replicas: "<4" } } },
  });

export const quota = (hard) => m.object("v1", "ResourceQuota", "budget", { spec: { hard } });

export const enforcing = (level) => ({
  ...m.namespace("web"),
  metadata: { name: "web", labels: { "pod-security.kubernetes.io/enforce": level } },
});
