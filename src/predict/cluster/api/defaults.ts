import { at, isObject, type JsonObject, listAt, numberAt, objectAt, stringAt } from "../../../model/json.ts";

type Defaults = JsonObject | ((value: JsonObject) => JsonObject);

const FILE_MODE = { defaultMode: 420 };
const WEBHOOK = {
  failurePolicy: "Fail",
  matchPolicy: "Equivalent",
  namespaceSelector: {},
  objectSelector: {},
  timeoutSeconds: 10,
};

function pullPolicy(image: string): string {
  const [reference = "", digest] = image.split("@");
  const tag = /:([^:/]+)$/.exec(reference)?.[1];
  return tag === "latest" || (!tag && !digest) ? "Always" : "IfNotPresent";
}

const container: Defaults = (value) => ({
  imagePullPolicy: pullPolicy(stringAt(value, "image") ?? ""),
  terminationMessagePath: "/dev/termination-log",
  terminationMessagePolicy: "File",
});

const rolling: Defaults = ({ type = "RollingUpdate" }) => (type === "RollingUpdate" ? { type, rollingUpdate: {} } : {});

/** What the API server fills in, by schema definition. `test/lab/dry-run.lab.ts` holds it against a real one. */
const DEFAULTS: Readonly<Record<string, Defaults>> = {
  Container: container,
  ContainerPort: { protocol: "TCP" },
  Probe: { timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 },
  HTTPGetAction: { path: "/", scheme: "HTTP" },
  GRPCAction: { service: "" },
  ObjectFieldSelector: { apiVersion: "v1" },
  ResourceFieldSelector: { divisor: "0" },
  PodSpec: {
    dnsPolicy: "ClusterFirst",
    restartPolicy: "Always",
    schedulerName: "default-scheduler",
    securityContext: {},
    terminationGracePeriodSeconds: 30,
  },
  Volume: (value) => (Object.keys(value).every((key) => key === "name") ? { emptyDir: {} } : {}),
  HostPathVolumeSource: { type: "" },
  SecretVolumeSource: FILE_MODE,
  ConfigMapVolumeSource: FILE_MODE,
  DownwardAPIVolumeSource: FILE_MODE,
  ProjectedVolumeSource: FILE_MODE,
  ServiceAccountTokenProjection: { expirationSeconds: 3600 },

  DeploymentSpec: { replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600, strategy: {} },
  DeploymentStrategy: rolling,
  RollingUpdateDeployment: { maxSurge: "25%", maxUnavailable: "25%" },
  DaemonSetSpec: { revisionHistoryLimit: 10, updateStrategy: {} },
  DaemonSetUpdateStrategy: rolling,
  RollingUpdateDaemonSet: { maxSurge: 0, maxUnavailable: 1 },
  ReplicaSetSpec: { replicas: 1 },
  StatefulSetSpec: {
    replicas: 1,
    revisionHistoryLimit: 10,
    podManagementPolicy: "OrderedReady",
    updateStrategy: {},
    persistentVolumeClaimRetentionPolicy: {},
  },
  StatefulSetUpdateStrategy: (value) => (value.type ? {} : { type: "RollingUpdate", rollingUpdate: {} }),
  RollingUpdateStatefulSetStrategy: { partition: 0 },
  StatefulSetPersistentVolumeClaimRetentionPolicy: { whenDeleted: "Retain", whenScaled: "Retain" },
  CronJobSpec: { concurrencyPolicy: "Allow", suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1 },

  ServiceSpec: ({ type = "ClusterIP", sessionAffinity }) => ({
    type,
    sessionAffinity: "None",
    sessionAffinityConfig: sessionAffinity === "ClientIP" ? { clientIP: { timeoutSeconds: 10800 } } : undefined,
    internalTrafficPolicy: type === "ExternalName" ? undefined : "Cluster",
    externalTrafficPolicy: type === "NodePort" || type === "LoadBalancer" ? "Cluster" : undefined,
    allocateLoadBalancerNodePorts: type === "LoadBalancer" ? true : undefined,
  }),
  ServicePort: ({ port }) => ({ protocol: "TCP", targetPort: port }),
  NetworkPolicyPort: { protocol: "TCP" },
  NetworkPolicySpec: (value) => ({ policyTypes: listAt(value, "egress").length ? ["Ingress", "Egress"] : ["Ingress"] }),

  Secret: { type: "Opaque" },
  PersistentVolumeClaimSpec: { volumeMode: "Filesystem" },
  PersistentVolumeSpec: { volumeMode: "Filesystem", persistentVolumeReclaimPolicy: "Retain" },
  StorageClass: { reclaimPolicy: "Delete", volumeBindingMode: "Immediate" },
  CSIDriver: { spec: {} },
  CSIDriverSpec: {
    attachRequired: true,
    fsGroupPolicy: "ReadWriteOnceWithFSType",
    podInfoOnMount: false,
    requiresRepublish: false,
    seLinuxMount: false,
    storageCapacity: false,
    volumeLifecycleModes: ["Persistent"],
  },
  PriorityClass: { preemptionPolicy: "PreemptLowerPriority" },
  RoleRef: { apiGroup: "rbac.authorization.k8s.io" },
  Subject: ({ kind }) => (kind === "User" || kind === "Group" ? { apiGroup: "rbac.authorization.k8s.io" } : {}),
  HorizontalPodAutoscalerSpec: { minReplicas: 1 },
  ValidatingWebhook: WEBHOOK,
  MutatingWebhook: { ...WEBHOOK, reinvocationPolicy: "Never" },
  RuleWithOperations: { scope: "*" },
  ServiceReference: { port: 443 },
  CustomResourceDefinitionSpec: { conversion: { strategy: "None" } },
  CustomResourceDefinitionNames: (value) => ({
    singular: stringAt(value, "kind")?.toLowerCase(),
    listKind: `${stringAt(value, "kind")}List`,
  }),

  // These belong to the Job and not to JobSpec, since a CronJob's template gets none of them.
  Job: (value) => {
    const spec = objectAt(value, "spec");
    const runsOnce = numberAt(spec, "completions") === undefined && numberAt(spec, "parallelism") === undefined;
    return {
      spec: {
        parallelism: 1,
        completions: runsOnce ? 1 : undefined,
        backoffLimit: at(spec, "backoffLimitPerIndex") === undefined ? 6 : 2147483647,
        completionMode: "NonIndexed",
        manualSelector: false,
        suspend: false,
        podReplacementPolicy: at(spec, "podFailurePolicy") ? "Failed" : "TerminatingOrFailed",
      },
    };
  },
};

function fill(value: JsonObject, defaults: JsonObject): JsonObject {
  const filled = { ...value };
  for (const [key, fallback] of Object.entries(defaults)) {
    const own = filled[key];
    if (own === undefined && fallback !== undefined) filled[key] = fallback;
    else if (isObject(own) && isObject(fallback)) filled[key] = fill(own, fallback);
  }
  return filled;
}

export function withDefaults(definition: string, value: JsonObject): JsonObject {
  const defaults = DEFAULTS[definition];
  return defaults ? fill(value, typeof defaults === "function" ? defaults(value) : defaults) : value;
}

/**
 * Sets `serviceAccount` and `serviceAccountName` alike, as the API server does. So dropping one alone changes nothing.
 */
export function withAccountAlias(podSpec: JsonObject): JsonObject {
  const name = podSpec.serviceAccountName ?? podSpec.serviceAccount;
  return { ...podSpec, serviceAccount: name, serviceAccountName: name };
}
