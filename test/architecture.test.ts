import { basename, dirname } from "node:path";
import { expect, test } from "vitest";
import { rules } from "../src/predict/index.ts";
import { groupBy } from "../src/util/group.ts";
import { cyclesIn, globalsOf, importsOf, sourceFiles, textOf } from "./support/source.ts";

/** What each part may import of ours, besides itself. A file name is that part's only way in. */
const MAY_IMPORT = {
  util: [],
  model: ["util"],
  io: ["util", "model"],
  load: ["util", "model", "io", "predict/index.ts"],
  predict: ["util", "model"],
  report: ["util", "model"],
  plan: ["util", "model", "io", "load", "predict/index.ts"],
  follow: ["util", "model", "io", "report"],
  bot: ["follow", "util", "model", "io", "load", "predict/index.ts", "report", "plan"],
  cli: ["follow", "util", "model", "io", "load", "predict/index.ts", "report", "plan", "bot"],
};

/** Each folder imports only those before it. The files directly in the parent come last. */
const FOLDER_ORDER = {
  load: ["open", "render", "discover", "select", "inspect", "ledger", "live"],
  "load/render": ["core", "helm", "kustomize", "directory", "plugin"],
  "load/discover": ["scan", "application-set"],
  predict: ["cluster", "argocd", "simulate", "diff", "analysis", "rules", "assemble"],
  "predict/cluster": ["api", "validation", "state", "kinds", "operators", "admission"],
};

/** All that the pure parts may use. Nothing here reads a file, the network, the clock or a random number. */
const PURE = ["util", "model", "predict", "report"];
const PURE_PACKAGES = `cron-parser diff fastest-levenshtein js-yaml mdast mdast-util-gfm-table mdast-util-to-markdown
  node:crypto node:path node:util picocolors picomatch re2js semver zod`.split(/\s+/);
const PURE_CRYPTO = /^import \{ (hash|createHash) \} from "node:crypto";$/m;
const PURE_GLOBALS = [
  /^(Array|BigInt|Boolean|Error|JSON|Map|Number|Object|Promise|RegExp|Set|String|Symbol|TextDecoder|TextEncoder|URL|WeakMap)\b/,
  /^(Buffer\.(from|byteLength)|Date|Date\.parse|Math\.(abs|ceil|floor|max|min|round)|encodeURI(Component)?)$/,
];

const isIn = (path, folder) => path === folder || path.startsWith(`${folder}/`);
const partOf = (path) => path.split("/")[0];
const edges = sourceFiles.flatMap((from) => importsOf(from).files.map((to) => ({ from, to })));
const pureFiles = sourceFiles.filter((file) => PURE.includes(partOf(file)));
const impureGlobals = (text) => globalsOf(text).filter((name) => !PURE_GLOBALS.some((pattern) => pattern.test(name)));

test("each part imports only the parts that it may", () => {
  const isAllowed = ({ from, to }) => [partOf(from), ...MAY_IMPORT[partOf(from)]].some((allowed) => isIn(to, allowed));
  expect(edges.length).toBeGreaterThan(sourceFiles.length);
  expect(edges.filter((edge) => !isAllowed(edge))).toEqual([]);
});

test.for(Object.entries(FOLDER_ORDER))("the folders of %s keep their order", ([parent, order]) => {
  const rankOf = (file) =>
    dirname(file) === parent ? order.length : order.findIndex((folder) => isIn(file, `${parent}/${folder}`));
  expect(sourceFiles.filter((file) => isIn(file, parent) && rankOf(file) < 0)).toEqual([]);
  expect(edges.filter(({ from, to }) => isIn(from, parent) && isIn(to, parent) && rankOf(to) > rankOf(from))).toEqual(
    [],
  );
});

test.for([
  ["file", (file) => file],
  ["folder", dirname],
])("no import cycle runs from %s to another", ([, nodeOf]) => {
  const groups = groupBy(edges, ({ from }) => nodeOf(from));
  const graph = new Map(groups.map((group) => [nodeOf(group[0].from), group.map(({ to }) => nodeOf(to))]));
  expect(cyclesIn(graph)).toEqual([]);
});

test("the pure parts use only pure packages", () => {
  const isPure = (file, name) =>
    PURE_PACKAGES.includes(name) && (name !== "node:crypto" || PURE_CRYPTO.test(textOf(file)));
  const impure = pureFiles.flatMap((file) =>
    importsOf(file)
      .packages.filter((name) => !isPure(file, name))
      .map((name) => `${file}: ${name}`),
  );
  expect(impure).toEqual([]);
});

test("the pure parts use only pure globals", () => {
  expect(pureFiles.flatMap((file) => impureGlobals(textOf(file)).map((name) => `${file}: ${name}`))).toEqual([]);
});

test("the clock, the network and the environment count as impure", () => {
  const text = "export const all = [Date.now(), new Date(), Math.random(), fetch(process.env.A), new Date(0)];";
  expect(impureGlobals(text)).toEqual(["Date.now", "Date()", "Math.random", "fetch", "process.env"]);
});

test("no exported type name means two things", () => {
  const types = sourceFiles.flatMap((file) =>
    [...textOf(file).matchAll(/^export (?:type|interface|class) (\w+)/gm)].map(([, name]) => ({ name, file })),
  );
  expect(groupBy(types, ({ name }) => name).filter((group) => group.length > 1)).toEqual([]);
});

test("each rule is a file named after it, and is in the list", () => {
  const defined = sourceFiles.filter((file) => isIn(file, "predict/rules") && /: Rule = /.test(textOf(file)));
  expect(rules.map(({ id }) => `${id}.ts`).sort()).toEqual(defined.map((file) => basename(file)).sort());
});
