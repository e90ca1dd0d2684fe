import { type Files, REPO_URL, yaml } from "./repository.ts";

const ARGO = "argoproj.io/v1alpha1";
export const IN_CLUSTER = "https://kubernetes.default.svc";

export function source(path: string, more: object = {}) {
  return { repoURL: REPO_URL, targetRevision: "main", path, ...more };
}

export function applicationSpec(sources: object, namespace: string, more: object = {}) {
  const from = Array.isArray(sources) ? { sources } : { source: sources };
  return { project: "default", ...from, destination: { server: IN_CLUSTER, namespace }, ...more };
}

export function application(name: string, sources: object, more: object = {}) {
  return {
    apiVersion: ARGO,
    kind: "Application",
    metadata: { name, namespace: "argocd" },
    spec: applicationSpec(sources, name, more),
  };
}

export function applicationSet(generators: object[], name: string, path: string, more: object = {}) {
  const template = { metadata: { name }, spec: applicationSpec(source(path), "web") };
  return {
    apiVersion: ARGO,
    kind: "ApplicationSet",
    metadata: { name: "set", namespace: "argocd" },
    spec: { generators, template, ...more },
  };
}

export function configMap(name: string, data: Record<string, string> = {}) {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data };
}

export function deployment(name: string, container: object = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name, image: "web:1", ...container }] } };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name },
    spec: { selector: { matchLabels: labels }, template },
  };
}

export function argoSecret(type: string, stringData: Record<string, string>, labels: object = {}) {
  const metadata = { name: stringData.name ?? type, labels: { "argocd.argoproj.io/secret-type": type, ...labels } };
  return { apiVersion: "v1", kind: "Secret", metadata, stringData };
}

/** A ConfigMap template whose data is these Go template expressions. */
export function template(data: Record<string, string>, name = "{{ .Chart.Name }}") {
  const lines = Object.entries(data).map(([key, expression]) => `  ${key}: {{ ${expression} | toString | quote }}\n`);
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n${lines.join("")}`;
}

/** A chart that prints each of its default values. */
export function chart(folder: string, values: Record<string, unknown> = { tag: "v1" }, metadata: object = {}): Files {
  const printed = Object.fromEntries(Object.keys(values).map((key) => [key, `.Values.${key}`]));
  return {
    [`${folder}/Chart.yaml`]: yaml({ apiVersion: "v2", name: folder.split("/").at(-1), version: "1.0.0", ...metadata }),
    [`${folder}/values.yaml`]: yaml(values),
    [`${folder}/templates/config.yaml`]: template(printed),
  };
}

export function plugin(name: string, script: string, more: object = {}): Files {
  const spec = { generate: { command: ["sh", "-c"], args: [script] }, ...more };
  return { [`${name}/plugin.yaml`]: { apiVersion: ARGO, kind: "ConfigManagementPlugin", metadata: { name }, spec } };
}

/** The chart `web`, which deploys `manifest` while its value `wanted` is set and the cluster meets a condition. */
export function gatedChart(manifest: object, condition = '.Capabilities.APIVersions.Has "example.com/v1"'): Files {
  return {
    ...chart("web", { wanted: true }),
    "web/templates/config.yaml": configMap("always"),
    "web/templates/gated.yaml": `{{ if and .Values.wanted (${condition}) }}\n${yaml(manifest)}{{ end }}\n`,
  };
}
