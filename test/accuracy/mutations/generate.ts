// One Application from a public chart, under random policies, and a change that mutates it.
import { dice } from "../random/dice.ts";
import * as m from "../random/manifests.ts";
import { mutate } from "./mutate.ts";

const WORKLOADS = ["Deployment", "StatefulSet", "DaemonSet"];

function admissionPolicy(name, roll) {
  const [resource, expression] = roll.pick([
    ["deployments", "object.spec.replicas <= 2"],
    ["deployments", "!has(object.spec.template.spec.nodeName)"],
    ["services", "object.spec.type == 'ClusterIP'"],
    ["pods", "object.spec.containers.all(c, c.image.contains('/'))"],
    [
      "pods",
      "size(object.spec.containers) + (has(object.spec.initContainers) ? size(object.spec.initContainers) : 0) < 3",
    ],
  ]);
  const resourceRules = [
    { apiGroups: ["", "apps"], apiVersions: ["v1"], operations: ["CREATE", "UPDATE"], resources: [resource] },
  ];
  const matchResources = { namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": name } } };
  const apiVersion = "admissionregistration.k8s.io/v1";
  return [
    m.object(apiVersion, "ValidatingAdmissionPolicy", name, {
      spec: { matchConstraints: { resourceRules }, validations: [{ expression }] },
    }),
    m.object(apiVersion, "ValidatingAdmissionPolicyBinding", name, {
      spec: { policyName: name, validationActions: ["Deny"], matchResources },
    }),
  ];
}

/** `isStrict` policies are likely to refuse the chart as it is, so they come only with the change. */
function policies(name, roll, isStrict) {
  const level = roll.pick(isStrict ? ["baseline", "restricted", "privileged"] : ["baseline", "privileged"]);
  const limits = [{ type: "Container", default: { cpu: "200m", memory: "256Mi" }, max: { cpu: "2", memory: "2Gi" } }];
  const hard = roll.pick([
    { pods: roll.pick(["2", "3", "4"]) },
    { "limits.memory": roll.pick(["600Mi", "1Gi", "3Gi"]) },
    { "requests.cpu": roll.pick(["500m", "1"]) },
  ]);
  const hasQuota = roll.chance(0.5);
  return [
    { ...m.namespace(name), metadata: { name, labels: { "pod-security.kubernetes.io/enforce": level } } },
    ...(roll.chance(0.3) || (hasQuota && !hard.pods && !isStrict)
      ? [m.object("v1", "LimitRange", "limits", { spec: { limits } })]
      : []),
    ...(hasQuota ? [m.object("v1", "ResourceQuota", "budget", { spec: { hard } })] : []),
    ...(roll.chance(0.4) ? admissionPolicy(name, roll) : []),
  ].map((policy) => m.inWave(policy, -1));
}

/** `charts` are lists of manifests. */
export function generate(seed, name, charts, api) {
  const roll = dice(seed);
  const hook = roll.chance(0.5) ? [m.annotate(m.job("check"), { [m.HOOK]: "PostSync" })] : [];
  const manifests = [...roll.pick(charts), ...hook];
  const old = policies(name, roll, false);
  const changed = [...manifests];
  const about = Array.from({ length: roll.pick([1, 1, 2]) }, () => {
    const index = roll.weighted(changed.map(({ kind }, position) => [WORKLOADS.includes(kind) ? 5 : 1, position]));
    const mutation = mutate(api, changed[index], roll);
    changed[index] = mutation.manifest;
    return mutation.about;
  });
  const release = (side) => m.object("v1", "ConfigMap", "release", { data: { side } });
  return {
    about: about.join("; "),
    syncOptions: roll.chance(0.3) ? ["ServerSideApply=true"] : [],
    base: [...old, ...manifests, release("base")],
    head: [...(roll.chance(0.25) ? policies(name, roll, true) : old), ...changed, release("head")],
  };
}
