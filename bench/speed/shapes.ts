import { application, type Files, yaml } from "./generate.ts";

type Word = "before" | "after";

/** A repository of any size, before and after a change. */
export interface Shape {
  title: string;
  /** The smaller of the two sizes that are compared. */
  size: number;
  files: (size: number, word: Word) => Files;
}

const times = <T>(count: number, make: (index: number) => T): T[] => Array.from({ length: count }, (_, i) => make(i));

function configMap(index: number, word: string, annotations?: Record<string, string>): object {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name: `map-${index}`, annotations }, data: { word } };
}

function secret(index: number, word: string): object {
  const stringData = { password: `${word}-password-${index}` };
  return { apiVersion: "v1", kind: "Secret", metadata: { name: `secret-${index}` }, stringData };
}

const inWaves = (size: number, word: string): object[] =>
  times(size, (index) => configMap(index, word, { "argocd.argoproj.io/sync-wave": String(Math.floor(index / 3)) }));

const pasted = (body: string): string => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: pasted\ndata:\n${body}\n`;

const oneApplication = (manifests: string): Files => ({
  "argocd/web.yaml": yaml(application("web")),
  "web/all.yaml": manifests,
});

/** A workload with its configuration, its Service and its route. One of its labels is that of all the others too. */
function service(name: string, word: Word): object[] {
  const labels = () => ({ "app.kubernetes.io/name": name, "app.kubernetes.io/part-of": "shop" });
  const container = {
    name: "main",
    image: `registry.example.com/${name}:1.0.0`,
    ports: [{ name: "http", containerPort: 8080 }],
    envFrom: [{ configMapRef: { name } }],
    resources: { limits: { memory: word === "before" ? "128Mi" : "256Mi" } },
  };
  const template = { metadata: { labels: labels() }, spec: { containers: [container] } };
  const paths = [{ path: "/", pathType: "Prefix", backend: { service: { name, port: { number: 80 } } } }];
  return [
    { apiVersion: "v1", kind: "ConfigMap", data: { word } },
    { apiVersion: "apps/v1", kind: "Deployment", spec: { selector: { matchLabels: labels() }, template } },
    { apiVersion: "v1", kind: "Service", spec: { selector: labels(), ports: [{ port: 80, targetPort: "http" }] } },
    {
      apiVersion: "networking.k8s.io/v1",
      kind: "Ingress",
      spec: { rules: [{ host: `${name}.example.com`, http: { paths } }] },
    },
  ].map((object) => ({ ...object, metadata: { name } }));
}

function inOneNamespace(size: number, word: Word): Files {
  const names = times(size, (index) => `web-${index}`);
  return Object.fromEntries(
    names.flatMap((name) => [
      [`argocd/${name}.yaml`, yaml(application(name, "shop"))],
      [`${name}/all.yaml`, yaml(...service(name, word))],
    ]),
  );
}

export const SHAPES: readonly Shape[] = [
  { title: "Applications in one namespace, all changed", size: 100, files: inOneNamespace },
  {
    title: "Resources, all changed",
    size: 300,
    files: (size, word) => oneApplication(yaml(...times(size, (index) => configMap(index, word)))),
  },
  {
    title: "Resources, all changed, three to a wave",
    size: 300,
    files: (size, word) => oneApplication(yaml(...inWaves(size, word))),
  },
  {
    title: "Resources, all new, three to a wave",
    size: 300,
    files: (size, word) => oneApplication(yaml(...inWaves(word === "after" ? size : 1, word))),
  },
  {
    title: "Secrets and ConfigMaps, all changed",
    size: 300,
    files: (size, word) =>
      oneApplication(yaml(...times(size, (index) => (index % 2 ? secret : configMap)(index, word)))),
  },
  {
    title: "Lines of a quoted string at its key's indentation",
    size: 400,
    files: (size, word) =>
      oneApplication(
        pasted(`  dashboard.json: '{\n${times(size, (index) => `  "panel${index}": 1,\n`).join("")}  "${word}": 1}'`),
      ),
  },
];

/** Past a stated limit. */
export const ALIASES: Shape = {
  title: "Aliases of a 100 KB string",
  size: 9000,
  files(size, word) {
    const aliases = times(word === "after" ? size : 1, (index) => `  key${index}: *long\n`);
    return oneApplication(pasted(`  first: &long ${"x".repeat(100_000)}\n${aliases.join("")}`));
  },
};
