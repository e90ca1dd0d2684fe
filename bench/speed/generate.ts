import { stringify } from "yaml";

export const GENERATED_URL = "https://git.example.com/acme/fleet.git";
export const ENVIRONMENTS = ["dev", "stage", "prod"];

export type Files = Record<string, string>;

export const yaml = (...documents: object[]) => documents.map((document) => stringify(document)).join("---\n");

const SERVICE_TEMPLATES = {
  "_helpers.tpl": `{{- define "labels" -}}
app.kubernetes.io/name: {{ .Values.name }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}`,
  "deployment.yaml": `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Values.name }}
  labels: {{- include "labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ .Values.name }}
  template:
    metadata:
      labels: {{- include "labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum }}
    spec:
      serviceAccountName: {{ .Values.name }}
      containers:
        - name: main
          image: registry.example.com/{{ .Values.name }}:{{ .Values.tag }}
          ports: [{name: http, containerPort: 8080}]
          envFrom: [{configMapRef: {name: {{ .Values.name }}}}]
          readinessProbe: {httpGet: {path: /ready, port: http}}
          resources: {{- toYaml .Values.resources | nindent 12 }}
`,
  "config.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Values.name }}
  labels: {{- include "labels" . | nindent 4 }}
data: {{- toYaml .Values.settings | nindent 2 }}
`,
  "service.yaml": `apiVersion: v1
kind: Service
metadata:
  name: {{ .Values.name }}
  labels: {{- include "labels" . | nindent 4 }}
spec:
  selector:
    app.kubernetes.io/name: {{ .Values.name }}
  ports: [{name: http, port: 80, targetPort: http}]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Values.name }}
  labels: {{- include "labels" . | nindent 4 }}
`,
};

const settings = Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`SETTING_${index}`, `value-${index}`]));

function megabyteCrd(name: string) {
  const field = { type: "string", description: "One setting, which the operator passes on to its pods. ".repeat(4) };
  const properties = Object.fromEntries(Array.from({ length: 2700 }, (_, index) => [`field${index}`, { ...field }]));
  const openAPIV3Schema = { type: "object", properties: { spec: { type: "object", properties } } };
  const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }];
  const spec = {
    group: `${name}.example.com`,
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions,
  };
  return yaml({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `widgets.${spec.group}` },
    spec,
  });
}

function applicationSet(name: string, source: object) {
  const spec = {
    project: "default",
    source: { repoURL: GENERATED_URL, targetRevision: "main", ...source },
    destination: { name: "{{ .path.basename }}", namespace: "{{ index .path.segments 1 }}" },
    syncPolicy: { automated: { prune: true }, syncOptions: ["CreateNamespace=true", "ServerSideApply=true"] },
  };
  const generators = [{ git: { repoURL: GENERATED_URL, revision: "main", directories: [{ path: `${name}/*/*` }] } }];
  const template = { metadata: { name: "{{ index .path.segments 1 }}-{{ .path.basename }}" }, spec };
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name, namespace: "argocd" },
    spec: { goTemplate: true, generators, template },
  };
}

/** It deploys the folder of its name. */
export function application(name: string, namespace = name): object {
  const spec = {
    project: "default",
    source: { repoURL: GENERATED_URL, targetRevision: "main", path: name },
    destination: { name: "in-cluster", namespace },
    syncPolicy: { automated: { prune: true }, syncOptions: ["CreateNamespace=true"] },
  };
  return { apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata: { name, namespace: "argocd" }, spec };
}

/** The chart's values and the Kustomize base, which between them reach every Application. */
export function sharedFiles(memory: string): Files {
  const resources = { requests: { cpu: "100m", memory }, limits: { memory } };
  const labels = () => ({ app: "web" });
  const container = { name: "main", image: "web", envFrom: [{ configMapRef: { name: "web" } }], resources };
  return {
    "charts/service/values.yaml": yaml({ name: "", tag: "1.0.0", replicas: 1, resources, settings }),
    "base/web.yaml": yaml(
      {
        apiVersion: "apps/v1",
        kind: "Deployment",
        metadata: { name: "web" },
        spec: {
          selector: { matchLabels: labels() },
          template: { metadata: { labels: labels() }, spec: { containers: [container] } },
        },
      },
      {
        apiVersion: "v1",
        kind: "Service",
        metadata: { name: "web" },
        spec: { selector: labels(), ports: [{ port: 80 }] },
      },
      { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "web" }, data: settings },
    ),
  };
}

/** The values of one Application, which has 3 replicas to start with. */
export function oneValuesFile(tag: string, replicas = 3): Files {
  return { "services/s1/prod/values.yaml": yaml({ name: "s1", tag, replicas }) };
}

/** Services in three environments. One in five uses Kustomize, and one in fifty has a chart with a CRD of a megabyte. */
export function generate(count: number): Files {
  const files: Files = {
    ...sharedFiles("128Mi"),
    ...Object.fromEntries(
      Object.entries(SERVICE_TEMPLATES).map(([name, text]) => [`charts/service/templates/${name}`, text]),
    ),
    "charts/service/Chart.yaml": yaml({ apiVersion: "v2", name: "service", version: "1.0.0" }),
    "base/kustomization.yaml": yaml({ resources: ["web.yaml"] }),
    "README.md": "# Fleet\n",
    "argocd/sets.yaml": yaml(
      applicationSet("services", { path: "charts/service", helm: { valueFiles: ["/{{ .path.path }}/values.yaml"] } }),
      applicationSet("operators", {
        path: "charts/{{ index .path.segments 1 }}",
        helm: { valueFiles: ["/{{ .path.path }}/values.yaml"] },
      }),
      applicationSet("overlays", { path: "{{ .path.path }}" }),
    ),
  };
  for (let index = 0; index < count; index++) {
    const number = Math.floor(index / ENVIRONMENTS.length);
    const [name, environment] = [`s${number}`, ENVIRONMENTS[index % ENVIRONMENTS.length]];
    const values = { name, tag: `1.${index}.0`, replicas: 1 + (index % 3) };
    if (number % 50 === 0) {
      const dependencies = [{ name: "service", version: "1.0.0", repository: "file://../service" }];
      files[`charts/${name}/Chart.yaml`] = yaml({ apiVersion: "v2", name, version: "1.0.0", dependencies });
      files[`charts/${name}/crds/widgets.yaml`] ??= megabyteCrd(name);
      files[`operators/${name}/${environment}/values.yaml`] = yaml({ service: values });
    } else if (number % 5 === 4) {
      const images = [{ name: "web", newName: `registry.example.com/${name}`, newTag: values.tag }];
      files[`overlays/${name}/${environment}/kustomization.yaml`] = yaml({
        resources: ["../../../base"],
        namePrefix: `${name}-`,
        images,
      });
    } else files[`services/${name}/${environment}/values.yaml`] = yaml(values);
  }
  return files;
}
