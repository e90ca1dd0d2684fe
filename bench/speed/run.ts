// Times syncplan beside a real repo-server and the bare renderers. Linux only.
// Usage: npm run bench -- [--alone | --turns N] [COUNT | CLONE]...
// By default: 500 and, alone, 5000. With --alone, only the changes to all Applications are timed, and only in syncplan.
// With --turns, syncplan, repo-server and the bare renderers take turns N times.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { measureFloor } from "./floor.ts";
import {
  describeMachine,
  emptyCache,
  type Measurement,
  measureBaseline,
  measureSyncplan,
  median,
  time,
  withScratch,
} from "./measure.ts";
import { generatedSubject, realSubject, type Subject } from "./subject.ts";

const { values, positionals } = parseArgs({
  options: { alone: { type: "boolean" }, turns: { type: "string" } },
  allowPositionals: true,
});
const WITHOUT_SERVER = { variables: { SYNCPLAN_API_SERVER: "off" } };

const floorOf = ({ path, applications, commits }: Subject) =>
  measureFloor(
    path,
    [commits.base, commits.all].map((commit) => ({ commit, applications })),
  );

function row(change: string, { seconds, megabytes, renderers }: Measurement) {
  console.log(`| ${change} | ${time(seconds)} | ${megabytes.toFixed(0)} MB | ${renderers} |`);
}

async function report(subject: Subject, scratch: string, isAlone: boolean) {
  const { commits } = subject;
  const cache = emptyCache(scratch);
  console.log("| Change | syncplan | Peak memory | Renderer processes |\n|---|---|---|---|");
  row("All Applications, empty cache", await measureSyncplan(subject, commits.all, cache));
  const pushes = [...commits.pushes];
  row("A second push that changes one", await median(() => measureSyncplan(subject, pushes.pop() ?? "", cache)));
  if (isAlone) return;

  row("The same commit again", await median(() => measureSyncplan(subject, commits.all, cache)));
  row("README only, warm cache", await median(() => measureSyncplan(subject, commits.readme, cache)));
  row("One values file, empty cache", await median(() => measureSyncplan(subject, commits.one, emptyCache(scratch))));
  const { validated } = commits;
  if (validated) {
    row("One replica count, empty cache", await median(() => measureSyncplan(subject, validated, emptyCache(scratch))));
    row(
      "The same, without the API server",
      await median(() => measureSyncplan(subject, validated, emptyCache(scratch), WITHOUT_SERVER)),
    );
    row(
      "All Applications, without the API server",
      await measureSyncplan(subject, commits.all, emptyCache(scratch), WITHOUT_SERVER),
    );
  }
  const baseline = await measureBaseline(subject);
  console.log(`\nThe baseline: ${time(baseline.seconds)}, ${baseline.megabytes.toFixed(0)} MB.`);
  console.log(`The floor: ${time(await floorOf(subject))}.`);
}

/** A shared machine's speed drifts within minutes, so a close comparison needs several runs of each, close together. */
async function reportTurns(subject: Subject, scratch: string, turns: number) {
  const plan = (head: string) => measureSyncplan(subject, head, emptyCache(scratch));
  console.log("| All Applications | The baseline | Times faster | The floor | Times the floor | One values file |");
  console.log("|---|---|---|---|---|---|");
  for (let turn = 0; turn < turns; turn++) {
    const all = (await plan(subject.commits.all)).seconds;
    const baseline = (await measureBaseline(subject)).seconds;
    const floor = await floorOf(subject);
    const one = (await median(() => plan(subject.commits.one))).seconds;
    const cells = [
      time(all),
      time(baseline),
      (baseline / all).toFixed(2),
      time(floor),
      (all / floor).toFixed(2),
      time(one),
    ];
    console.log(`| ${cells.join(" | ")} |`);
  }
}

for (const argument of positionals.length ? positionals : ["500", "5000"]) {
  await withScratch(async (scratch) => {
    const path = join(scratch, "repository");
    const isCount = /^\d+$/.test(argument);
    const subject = await (isCount ? generatedSubject(path, Number(argument)) : realSubject(path, argument));
    console.log(`\n## ${argument}: ${subject.applications.length} Applications, on ${describeMachine()}\n`);
    if (values.turns) await reportTurns(subject, scratch, Number(values.turns));
    else await report(subject, scratch, values.alone ?? (!positionals.length && argument === "5000"));
  });
}
