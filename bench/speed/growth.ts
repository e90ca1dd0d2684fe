// How a plan's processor time grows with ten times the input, and how soon input past a limit is refused.
// Usage: npm run bench:growth
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describeMachine, emptyCache, type Measurement, measureSyncplan, median } from "./measure.ts";
import { ALIASES, filesOf, SHAPES, type Shape } from "./shapes.ts";
import { commit, newRepository } from "./subject.ts";

const scratch = mkdtempSync(join(tmpdir(), "syncplan-bench-"));

function measure(shape: Shape, size: number): Measurement {
  const path = newRepository(mkdtempSync(join(scratch, "repository-")));
  const base = commit(path, filesOf(shape, size, "before"));
  const head = commit(path, filesOf(shape, size, "after"), base);
  return median(() => measureSyncplan({ path, commits: { base } }, head, emptyCache(scratch)));
}

try {
  console.log(
    `${describeMachine()}\n\n| Input | Size | Its time | Ten times the size | Ratio |\n|---|---|---|---|---|`,
  );
  for (const shape of SHAPES) {
    const small = measure(shape, shape.size).processorSeconds;
    const large = measure(shape, shape.size * 10).processorSeconds;
    const cells = [
      shape.title,
      shape.size,
      `${small.toFixed(2)} s`,
      `${large.toFixed(2)} s`,
      (large / small).toFixed(1),
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
  const { seconds, megabytes, headline } = measure(ALIASES, ALIASES.size);
  console.log(`\n${ALIASES.size} ${ALIASES.title}: ${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB, "${headline}"`);
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
}
