import { application, type Files, yaml } from "./generate.ts";

/** One Application's manifests, of any size, before and after a change. */
export interface Shape {
  title: string;
  /** The smaller of the two sizes that are compared. */
  size: number;
  manifests: (size: number, word: "before" | "after") => string;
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

export const SHAPES: readonly Shape[] = [
  {
    title: "Resources, all changed",
    size: 300,
    manifests: (size, word) => yaml(...times(size, (index) => configMap(index, word))),
  },
  {
    title: "Resources, all changed, three to a wave",
    size: 300,
    manifests: (size, word) => yaml(...inWaves(size, word)),
  },
  {
    title: "Resources, all new, three to a wave",
    size: 300,
    manifests: (size, word) => yaml(...inWaves(word === "after" ? size : 1, word)),
  },
  {
    title: "Secrets and ConfigMaps, all changed",
    size: 300,
    manifests: (size, word) => yaml(...times(size, (index) => (index % 2 ? secret : configMap)(index, word))),
  },
  {
    title: "Lines of a quoted string at its key's indentation",
    size: 400,
    manifests: (size, word) =>
      pasted(`  dashboard.json: '{\n${times(size, (index) => `  "panel${index}": 1,\n`).join("")}  "${word}": 1}'`),
  },
];

/** Past a stated limit. */
export const ALIASES: Shape = {
  title: "Aliases of a 100 KB string",
  size: 9000,
  manifests(size, word) {
    const aliases = times(word === "after" ? size : 1, (index) => `  key${index}: *long\n`);
    return pasted(`  first: &long ${"x".repeat(100_000)}\n${aliases.join("")}`);
  },
};

export function filesOf({ manifests }: Shape, size: number, word: "before" | "after"): Files {
  return { "argocd/web.yaml": yaml(application("web")), "web/all.yaml": manifests(size, word) };
}
