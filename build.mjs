// Bundles src into an emptied dist. Code that both entry points use goes into shared chunks, so it is there once.
import { createHash } from "node:crypto";
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

/** `plan` loads these at start-up, where finding their files takes Node a third of a small plan's time. */
const BUNDLED = [
  "commander",
  "cron-parser",
  "diff",
  "fastest-levenshtein",
  "js-yaml",
  "json-merge-patch",
  "mdast-util-gfm-table",
  "mdast-util-to-markdown",
  "p-limit",
  "picocolors",
  "picomatch",
  "re2js",
  "zod",
];

const { dependencies } = JSON.parse(await readFile("package.json", "utf8"));

/** A stored prediction is reused only by the code and the data that made it. */
async function sourcesHash() {
  const entries = await Promise.all(
    ["src", "data"].map((path) => readdir(path, { recursive: true, withFileTypes: true })),
  );
  const files = entries.flat().flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []));
  const hash = createHash("sha256");
  for (const file of ["package.json", ...files.sort()]) hash.update(await readFile(file));
  return hash.digest("hex");
}

await rm("dist", { recursive: true, force: true });
await build({
  entryPoints: { "cli/main": "src/cli/main.ts", planner: "src/bot/planner/process.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  sourcemap: true,
  platform: "node",
  format: "esm",
  target: "node20",
  external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
  // A bundled CommonJS package still calls `require` for Node's own modules.
  banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  define: { SOURCES_HASH: JSON.stringify(await sourcesHash()) },
  logLevel: "warning",
});
