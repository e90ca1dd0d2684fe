import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { rules } from "../src/predict/rules/index.ts";

const SOURCE = join(import.meta.dirname, "../src");

/** What each part may import of ours, besides itself. */
const DIRECTION = {
  util: [],
  model: ["util"],
  io: ["util", "model"],
  load: ["util", "model", "io"],
  predict: ["util", "model"],
  report: ["util", "model"],
  "plan.ts": ["util", "model", "io", "load", "predict"],
  bot: ["util", "model", "io", "load", "predict", "report", "plan.ts"],
  cli: ["util", "model", "io", "load", "predict", "report", "plan.ts", "bot"],
};
const PURE = ["util", "model", "predict", "report"];
const TOUCHES_THE_WORLD = /^(node:(?!crypto$|path$|util$)|execa$|undici$)/;

const files = readdirSync(SOURCE, { recursive: true }).filter((path) => path.endsWith(".ts"));
const partOf = (path) => path.split("/")[0];
const imports = files.flatMap((file) =>
  [...readFileSync(join(SOURCE, file), "utf8").matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, target]) => ({
    file,
    target,
  })),
);

test("imports run one way", () => {
  const ours = imports.filter(({ target }) => target.startsWith("."));
  const wrong = ours.filter(({ file, target }) => {
    const [from, to] = [partOf(file), partOf(relative(SOURCE, join(SOURCE, dirname(file), target)))];
    return from !== to && !DIRECTION[from].includes(to);
  });
  expect(ours.length).toBeGreaterThan(files.length);
  expect(wrong).toEqual([]);
});

test("the pure parts touch no file, process or network", () => {
  expect(imports.filter(({ file, target }) => PURE.includes(partOf(file)) && TOUCHES_THE_WORLD.test(target))).toEqual(
    [],
  );
});

test("each rule is a file named after it, and is in the list", () => {
  const defined = files.filter(
    (file) => /^predict\/rules\/.*\//.test(file) && /: Rule = /.test(readFileSync(join(SOURCE, file), "utf8")),
  );
  expect(rules.map(({ id }) => `${id}.ts`).sort()).toEqual(defined.map((file) => file.split("/").at(-1)).sort());
});
