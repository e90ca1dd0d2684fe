// How a plan's processor time grows with ten times the input, and how soon input past a limit is refused.
// Usage: npm run bench:growth -- [--build CHECKOUT] [WORDS OF A SHAPE'S TITLE]

import { join } from "node:path";
import { parseArgs } from "node:util";
import {
  describeMachine,
  emptyCache,
  type Measurement,
  measureSyncplan,
  median,
  time,
  withScratch,
} from "./measure.ts";
import { ALIASES, SHAPES, type Shape } from "./shapes.ts";
import { commit, newRepository } from "./subject.ts";

const { values, positionals } = parseArgs({ options: { build: { type: "string" } }, allowPositionals: true });
const isChosen = ({ title }: Shape): boolean => title.includes(positionals.join(" "));

function measure({ files }: Shape, size: number): Promise<Measurement> {
  return withScratch((scratch) => {
    const path = newRepository(join(scratch, "repository"));
    const base = commit(path, files(size, "before"));
    const head = commit(path, files(size, "after"), base);
    return median(() => measureSyncplan({ path, commits: { base } }, head, emptyCache(scratch), values));
  });
}

console.log(`${describeMachine()}\n\n| Input | Size | Its time | Ten times the size | Ratio |\n|---|---|---|---|---|`);
for (const shape of SHAPES.filter(isChosen)) {
  const small = (await measure(shape, shape.size)).processorSeconds;
  const large = (await measure(shape, shape.size * 10)).processorSeconds;
  console.log(`| ${[shape.title, shape.size, time(small), time(large), (large / small).toFixed(1)].join(" | ")} |`);
}
if (isChosen(ALIASES)) {
  const { seconds, megabytes, headline } = await measure(ALIASES, ALIASES.size);
  console.log(`\n${ALIASES.size} ${ALIASES.title}: ${time(seconds)}, ${megabytes.toFixed(0)} MB, "${headline}"`);
}
