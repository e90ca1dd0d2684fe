import { at, isObject, type Json, type JsonObject, type Path } from "../../../model/json.ts";
import type { Schema } from "../../../model/kube/schema.ts";
import type { Type } from "../api/type.ts";
import { fieldOf, resolve } from "../api/type.ts";
import { invalid, type Violation } from "./violation.ts";

/** The fields that the API server refuses to do without, by schema definition. */
const REQUIRED: Readonly<Record<string, string[]>> = {
  ClusterRoleBinding: ["roleRef"],
  ConfigMapEnvSource: ["name"],
  ConfigMapKeySelector: ["name", "key"],
  ConfigMapVolumeSource: ["name"],
  Container: ["name", "image"],
  ContainerPort: ["containerPort"],
  CronJob: ["spec"],
  CronJobSpec: ["schedule", "jobTemplate"],
  CrossVersionObjectReference: ["kind", "name"],
  DaemonSet: ["spec"],
  DaemonSetSpec: ["selector", "template"],
  Deployment: ["spec"],
  DeploymentSpec: ["selector", "template"],
  EnvVar: ["name"],
  HorizontalPodAutoscalerSpec: ["scaleTargetRef", "maxReplicas"],
  HostPathVolumeSource: ["path"],
  HTTPGetAction: ["port"],
  HTTPIngressPath: ["pathType", "backend"],
  HTTPIngressRuleValue: ["paths"],
  IngressServiceBackend: ["name", "port"],
  Job: ["spec"],
  JobSpec: ["template"],
  KeyToPath: ["key", "path"],
  MutatingWebhook: ["name", "clientConfig", "sideEffects", "admissionReviewVersions"],
  PersistentVolumeClaimVolumeSource: ["claimName"],
  PodAffinityTerm: ["topologyKey"],
  PodSpec: ["containers"],
  PodTemplateSpec: ["spec"],
  PolicyRule: ["verbs"],
  RoleBinding: ["roleRef"],
  RoleRef: ["kind", "name"],
  SecretEnvSource: ["name"],
  SecretKeySelector: ["name", "key"],
  SecretVolumeSource: ["secretName"],
  ServicePort: ["port"],
  StatefulSet: ["spec"],
  StatefulSetSpec: ["selector", "template"],
  StorageClass: ["provisioner"],
  Subject: ["kind"],
  TCPSocketAction: ["port"],
  TopologySpreadConstraint: ["maxSkew", "topologyKey", "whenUnsatisfiable"],
  ValidatingWebhook: ["name", "clientConfig", "sideEffects", "admissionReviewVersions"],
  Volume: ["name"],
  VolumeMount: ["name", "mountPath"],
};

function* walk(value: Json | undefined, declared: Schema | undefined, path: Path, type: Type): Generator<Violation> {
  const { schema, name } = resolve(type, declared);
  if (!declared || name === "JSONSchemaProps") return;
  if (Array.isArray(value))
    for (const [index, item] of value.entries()) yield* walk(item, schema.items, [...path, index], type);
  if (!isObject(value) || !schema.properties) return;
  for (const key of REQUIRED[name] ?? [])
    if (at(value, key) === undefined) yield invalid([...path, key], "is required");
  for (const [key, item] of Object.entries(value)) yield* walk(item, fieldOf(schema, key), [...path, key], type);
}

/** Checks a normalised object of a built-in kind. */
export function checkRequired(object: JsonObject, type: Type): Violation[] {
  return [...walk(object, type.root, [], type)];
}
