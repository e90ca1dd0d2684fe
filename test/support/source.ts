// Reads the imports, the exported types and the globals of every source file.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { transformSync } from "esbuild";
import { parseAst } from "vitest/node";

const SOURCE = join(import.meta.dirname, "../../src");

export const sourceFiles = readdirSync(SOURCE, { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .sort();
export const textOf = (file) => readFileSync(join(SOURCE, file), "utf8");

/** Type imports and dynamic ones included. Our own files are given from `src`. */
export function importsOf(file) {
  const targets = [...textOf(file).matchAll(/(?:^(?:import|export|\}).*?from |^import |\bimport\()"([^"]+)"/gm)].map(
    (match) => match[1],
  );
  return {
    files: targets.filter((target) => target.startsWith(".")).map((target) => join(dirname(file), target)),
    packages: targets.filter((target) => !target.startsWith(".")),
  };
}

function* globalsIn(node, parent) {
  if (Array.isArray(node)) {
    for (const item of node) yield* globalsIn(item, parent);
    return;
  }
  if (typeof node?.type !== "string" || /^(Import|ExportSpecifier)/.test(node.type)) return;
  if (node.type === "MetaProperty") yield "import.meta";
  // Minifying has cut every local name to two characters at most.
  if (node.type === "Identifier" && node.name.length > 2) {
    if (parent.object === node) yield `${node.name}.${parent.property.name}`;
    else yield parent.callee === node && !parent.arguments.length ? `${node.name}()` : node.name;
  }
  for (const [key, child] of Object.entries(node)) {
    const isName = (key === "property" || key === "key") && !node.computed;
    if (!isName) yield* globalsIn(child, node);
  }
}

/** The globals that the code uses: `Map`, `Date.now` for a member, and `Date()` for a call with no arguments. */
export function globalsOf(text) {
  const { code } = transformSync(text, { loader: "ts", format: "esm", minifyIdentifiers: true });
  return [...new Set(globalsIn(parseAst(code).body))];
}

/** Each cycle of a graph, as a chain of its nodes. */
export function cyclesIn(edges: Map<string, string[]>) {
  const cycles = [];
  const finished = new Set();
  function visit(node, trail) {
    if (trail.includes(node)) cycles.push([...trail.slice(trail.indexOf(node)), node].join(" > "));
    if (trail.includes(node) || finished.has(node)) return;
    for (const next of new Set(edges.get(node))) if (next !== node) visit(next, [...trail, node]);
    finished.add(node);
  }
  for (const node of edges.keys()) visit(node, []);
  return cycles;
}
