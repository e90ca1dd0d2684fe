// Small valid manifests, for the generator to combine and then break.
export const WAVE = "argocd.argoproj.io/sync-wave";
export const HOOK = "argocd.argoproj.io/hook";
export const DELETE_POLICY = "argocd.argoproj.io/hook-delete-policy";
export const OPTIONS = "argocd.argoproj.io/sync-options";

export const object = (apiVersion, kind, name, body = {}) => ({ apiVersion, kind, metadata: { name }, ...body });

export function annotate(manifest, annotations) {
  manifest.metadata.annotations = { ...manifest.metadata.annotations, ...annotations };
  return manifest;
}

export const inWave = (manifest, wave) => annotate(manifest, { [WAVE]: String(wave) });
export const waveOf = ({ metadata }) => Number(metadata.annotations?.[WAVE] ?? 0);
export const isHook = ({ metadata }) => Boolean(metadata.annotations?.[HOOK] ?? metadata.annotations?.["helm.sh/hook"]);
export const podSpec = ({ spec }) => (spec?.jobTemplate?.spec ?? spec)?.template?.spec;

const containers = (name) => [{ name: "main", image: `example.com/${name}:1.0` }];
const workload = (kind, name, extra = {}) =>
  object("apps/v1", kind, name, {
    spec: {
      selector: { matchLabels: { app: name } },
      ...extra,
      template: { metadata: { labels: { app: name } }, spec: { containers: containers(name) } },
    },
  });
const jobSpec = (name) => ({
  backoffLimit: 0,
  template: { spec: { containers: containers(name), restartPolicy: "Never" } },
});

export const deployment = (name) => workload("Deployment", name);
export const daemonSet = (name) => workload("DaemonSet", name);
export const statefulSet = (name) => workload("StatefulSet", name, { serviceName: name });
export const job = (name) => object("batch/v1", "Job", name, { spec: jobSpec(name) });
export const cronJob = (name) =>
  object("batch/v1", "CronJob", name, { spec: { schedule: "0 3 29 2 *", jobTemplate: { spec: jobSpec(name) } } });
export const configMap = (name) => object("v1", "ConfigMap", name, { data: { main: "one" } });
export const secret = (name) => object("v1", "Secret", name, { stringData: { main: "canary-value-1" } });
export const serviceAccount = (name) => object("v1", "ServiceAccount", name);
export const namespace = (name) => object("v1", "Namespace", name);
export const service = (name) =>
  object("v1", "Service", name, { spec: { selector: { app: name }, ports: [{ port: 80 }] } });
export const claim = (name, storageClassName) =>
  object("v1", "PersistentVolumeClaim", name, {
    spec: { accessModes: ["ReadWriteOnce"], storageClassName, resources: { requests: { storage: "2Gi" } } },
  });
export const storageClass = (name, allowVolumeExpansion) =>
  object("storage.k8s.io/v1", "StorageClass", name, {
    provisioner: "example.com/lab",
    volumeBindingMode: "WaitForFirstConsumer",
    allowVolumeExpansion,
  });
export const role = (name) =>
  object("rbac.authorization.k8s.io/v1", "Role", name, {
    rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }],
  });
export const roleBinding = (name, roleName) =>
  object("rbac.authorization.k8s.io/v1", "RoleBinding", name, {
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: roleName },
    subjects: [{ apiGroup: "rbac.authorization.k8s.io", kind: "Group", name: "developers" }],
  });
export const ingress = (name) =>
  object("networking.k8s.io/v1", "Ingress", name, {
    spec: { defaultBackend: { service: { name, port: { number: 80 } } } },
  });
export const networkPolicy = (name) =>
  object("networking.k8s.io/v1", "NetworkPolicy", name, { spec: { podSelector: { matchLabels: { app: name } } } });
export const widget = (name, group) => object(`${group}/v1`, "Widget", name, { spec: { size: 1, shape: "round" } });

export function widgetDefinition(group) {
  const properties = {
    size: { type: "integer", maximum: 10 },
    shape: { type: "string", "x-kubernetes-validations": [{ rule: "self == oldSelf", message: "is immutable" }] },
  };
  const openAPIV3Schema = { type: "object", properties: { spec: { type: "object", properties } } };
  return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `widgets.${group}`, {
    spec: {
      group,
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  });
}

/** Makes a workload's pods use another object, by `env`, `envFrom` or `volume`. */
export function use(consumer, { kind, metadata: { name } }, via = "env", { key = "main", optional = undefined } = {}) {
  const spec = podSpec(consumer);
  const [container] = spec.containers;
  const field = kind === "Secret" ? "secret" : "configMap";
  const mount = (source) => {
    const volume = `volume-${spec.volumes?.length ?? 0}`;
    spec.volumes = [...(spec.volumes ?? []), { name: volume, ...source }];
    container.volumeMounts = [...(container.volumeMounts ?? []), { name: volume, mountPath: `/${volume}` }];
  };
  if (kind === "ServiceAccount") spec.serviceAccountName = name;
  else if (kind === "PersistentVolumeClaim") mount({ persistentVolumeClaim: { claimName: name } });
  else if (via === "volume") mount({ [field]: { [kind === "Secret" ? "secretName" : "name"]: name, optional } });
  else if (via === "envFrom")
    container.envFrom = [...(container.envFrom ?? []), { [`${field}Ref`]: { name, optional } }];
  else {
    const variable = {
      name: `VALUE_${container.env?.length ?? 0}`,
      valueFrom: { [`${field}KeyRef`]: { name, key, optional } },
    };
    container.env = [...(container.env ?? []), variable];
  }
  return consumer;
}
