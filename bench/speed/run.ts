// Times syncplan beside a real repo-server and the bare renderers. Linux only.
// Usage: npm run bench -- [--alone] [COUNT | CLONE]...
// By default: 50 500 5000. With --alone, the slow baseline and floor are left out.
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { measureBaseline, measureFloor, measureSyncplan } from "./measure.ts";
import { generatedSubject, realSubject, type Subject } from "./subject.ts";

const { values, positionals } = parseArgs({ options: { alone: { type: "boolean" } }, allowPositionals: true });
const time = (seconds?: number) => (seconds === undefined ? "" : `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`);

async function report(title: string, subject: Subject, scratch: string) {
  const { applications, touched, commits } = subject;
  const load = loadavg()[0]?.toFixed(1);
  const emptyCache = () => mkdtempSync(join(scratch, "cache-"));
  const median = (run: () => ReturnType<typeof measureSyncplan>) =>
    [run(), run(), run()].sort((a, b) => a.seconds - b.seconds)[1];
  const cache = emptyCache();
  const one = median(() => measureSyncplan(subject, commits.one, emptyCache()));
  const all = measureSyncplan(subject, commits.all, cache);
  const push = measureSyncplan(subject, commits.push, cache);
  const again = measureSyncplan(subject, commits.push, cache);
  const readme = median(() => measureSyncplan(subject, commits.readme, cache));
  const baseline = values.alone ? undefined : await measureBaseline(subject);
  const rows = [
    ["One values file, empty cache", one, await measureFloor(subject, touched, [commits.base, commits.one])],
    [
      "All Applications, empty cache",
      all,
      values.alone ? undefined : await measureFloor(subject, applications, [commits.base, commits.all]),
    ],
    ["A second push that changes one", push, await measureFloor(subject, touched, [commits.push])],
    ["The same commit again", again],
    ["README only, warm cache", readme],
  ] as const;
  console.log(`\n## ${title}: ${applications.length} Applications (load average ${load} at the start)\n`);
  console.log("| Change | syncplan | Peak memory | Renderer processes | Baseline | Floor |\n|---|---|---|---|---|---|");
  for (const [change, ours, floor] of rows) {
    const cells = [
      change,
      time(ours?.seconds),
      `${ours?.megabytes.toFixed(0)} MB`,
      ours?.renderers,
      time(baseline?.seconds),
      time(floor),
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
  if (baseline) console.log(`\nThe baseline's peak memory: ${baseline.megabytes.toFixed(0)} MB.`);
}

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`);
for (const argument of positionals.length ? positionals : ["50", "500", "5000"]) {
  const scratch = mkdtempSync(join(tmpdir(), "syncplan-bench-"));
  try {
    const path = join(scratch, "repository");
    const isCount = /^\d+$/.test(argument);
    const subject = await (isCount ? generatedSubject(path, Number(argument)) : realSubject(path, argument));
    await report(isCount ? "Generated" : argument, subject, scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
