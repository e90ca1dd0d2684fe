// Times syncplan beside a real repo-server and the bare renderers. Linux only.
// Usage: npm run bench -- [--alone | --turns N] [COUNT | CLONE]...
// By default: 500 and, alone, 5000. With --alone, only the changes to all Applications are timed, and only in syncplan.
// With --turns, syncplan and repo-server take turns N times.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import {
  describeMachine,
  emptyCache,
  type Measurement,
  measureBaseline,
  measureFloor,
  measureSyncplan,
  median,
} from "./measure.ts";
import { generatedSubject, realSubject, type Subject } from "./subject.ts";

const { values, positionals } = parseArgs({
  options: { alone: { type: "boolean" }, turns: { type: "string" } },
  allowPositionals: true,
});
const time = (seconds: number) => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
const WITHOUT_SERVER = { SYNCPLAN_API_SERVER: "off" };

function row(change: string, { seconds, megabytes, renderers }: Measurement) {
  console.log(`| ${change} | ${time(seconds)} | ${megabytes.toFixed(0)} MB | ${renderers} |`);
}

async function report(subject: Subject, scratch: string, isAlone: boolean) {
  const { applications, commits } = subject;
  const cache = emptyCache(scratch);
  console.log("| Change | syncplan | Peak memory | Renderer processes |\n|---|---|---|---|");
  row("All Applications, empty cache", measureSyncplan(subject, commits.all, cache));
  const pushes = [...commits.pushes];
  row(
    "A second push that changes one",
    median(() => measureSyncplan(subject, pushes.pop() ?? "", cache)),
  );
  if (isAlone) return;

  row(
    "The same commit again",
    median(() => measureSyncplan(subject, commits.all, cache)),
  );
  row(
    "README only, warm cache",
    median(() => measureSyncplan(subject, commits.readme, cache)),
  );
  row(
    "One values file, empty cache",
    median(() => measureSyncplan(subject, commits.one, emptyCache(scratch))),
  );
  const { validated } = commits;
  if (validated) {
    row(
      "One replica count, empty cache",
      median(() => measureSyncplan(subject, validated, emptyCache(scratch))),
    );
    row(
      "The same, without the API server",
      median(() => measureSyncplan(subject, validated, emptyCache(scratch), WITHOUT_SERVER)),
    );
    row(
      "All Applications, without the API server",
      measureSyncplan(subject, commits.all, emptyCache(scratch), WITHOUT_SERVER),
    );
  }
  const baseline = await measureBaseline(subject);
  console.log(`\nThe baseline: ${time(baseline.seconds)}, ${baseline.megabytes.toFixed(0)} MB.`);
  console.log(`The floor: ${time(await measureFloor(subject, applications, [commits.base, commits.all]))}.`);
}

/** A shared machine's speed drifts within minutes, so a close comparison needs several runs of each, close together. */
async function reportTurns(subject: Subject, scratch: string, turns: number) {
  const plan = (head: string) => measureSyncplan(subject, head, emptyCache(scratch));
  console.log(
    "| The baseline | All Applications | Times faster | One values file | Times faster |\n|---|---|---|---|---|",
  );
  for (let turn = 0; turn < turns; turn++) {
    const all = plan(subject.commits.all);
    const baseline = await measureBaseline(subject);
    const one = median(() => plan(subject.commits.one));
    const cells = [all, one].flatMap(({ seconds }) => [time(seconds), (baseline.seconds / seconds).toFixed(2)]);
    console.log(`| ${time(baseline.seconds)} | ${cells.join(" | ")} |`);
  }
}

for (const argument of positionals.length ? positionals : ["500", "5000"]) {
  const scratch = mkdtempSync(join(tmpdir(), "syncplan-bench-"));
  try {
    const path = join(scratch, "repository");
    const isCount = /^\d+$/.test(argument);
    const subject = await (isCount ? generatedSubject(path, Number(argument)) : realSubject(path, argument));
    console.log(`\n## ${argument}: ${subject.applications.length} Applications, on ${describeMachine()}\n`);
    if (values.turns) await reportTurns(subject, scratch, Number(values.turns));
    else await report(subject, scratch, values.alone ?? (!positionals.length && argument === "5000"));
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
