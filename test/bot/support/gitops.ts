import { stringify } from "yaml";

function application(url: string, environment: string) {
  return stringify({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: `web-${environment}`, namespace: "argocd", labels: { environment } },
    spec: {
      project: "default",
      source: {
        repoURL: url,
        targetRevision: "main",
        path: "chart",
        helm: { releaseName: "web", valueFiles: [`values-${environment}.yaml`] },
      },
      destination: { server: "https://kubernetes.default.svc", namespace: `web-${environment}` },
      syncPolicy: { automated: { prune: true }, syncOptions: ["CreateNamespace=true"] },
    },
  });
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: "registry.example.com/web:{{ .Values.tag }}"
`;

export function claim(name: string) {
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  return stringify({ apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name }, spec });
}

/** One chart, deployed to stage and prod. */
export function gitops(url: string) {
  return {
    "README.md": "# GitOps\n",
    "apps/stage.yaml": application(url, "stage"),
    "apps/prod.yaml": application(url, "prod"),
    "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "chart/values.yaml": "tag: 1.0.0\n",
    "chart/values-stage.yaml": "{}\n",
    "chart/values-prod.yaml": "{}\n",
    "chart/templates/deployment.yaml": deployment,
    "chart/templates/uploads.yaml": claim("uploads"),
    "chart/templates/archive.yaml": claim("archive"),
  };
}

export const changes = {
  release: (tag: string) => ({ "chart/values.yaml": `tag: ${tag}\n` }),
  readme: { "README.md": "# GitOps, reworded\n" },
  deleteClaim: (name: "uploads" | "archive") => ({ [`chart/templates/${name}.yaml`]: null }),
  brokenTemplate: { "chart/templates/deployment.yaml": `${deployment}{{ .Values.missing.key }}\n` },
  /** An Application that cannot be checked: nobody has told syncplan of its plugin. */
  unknownPlugin: (url: string) => ({
    "apps/plugin.yaml": application(url, "lab").replace(/ {4}helm:\n( {6}.*\n)+/, "    plugin: {name: unknown}\n"),
  }),
};
