// Times this build and another in turns. The other is a checkout in which `npm ci` has run.
// Usage: npm run bench:versus -- [--turns N] CHECKOUT [COUNT | CLONE@COMMIT]...
// A count, by default 500, is a generated repository. A real commit is planned against its first parent.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { oneValuesFile } from "./generate.ts";
import {
  describeMachine,
  emptyCache,
  type Measurement,
  measureSyncplan,
  middle,
  time,
  withScratch,
} from "./measure.ts";
import { commit, generatedSubject, git } from "./subject.ts";

const { values, positionals } = parseArgs({
  options: { turns: { type: "string", default: "7" } },
  allowPositionals: true,
});
const [other, ...subjects] = positionals;
if (!other) throw new Error("Name the checkout of the other build.");
const turns = Number(values.turns);
const builds = [undefined, other];

async function compare(title: string, run: (build: string | undefined, turn: number) => Promise<Measurement>) {
  const runs = new Map(builds.map((build): [typeof build, Measurement[]] => [build, []]));
  for (let turn = 0; turn < turns; turn++) {
    // Each goes first every other time.
    for (const build of turn % 2 ? builds.toReversed() : builds) runs.get(build)?.push(await run(build, turn));
  }
  const cells = (["seconds", "processorSeconds"] as const).flatMap((what) => {
    const [ours = 0, theirs = 0] = [...runs.values()].map((all) => middle(all, (one) => one[what])[what]);
    return [time(ours), time(theirs), (ours / theirs).toFixed(2)];
  });
  console.log(`| ${title} | ${cells.join(" | ")} |`);
}

async function compareGenerated(count: number, scratch: string) {
  const subject = await generatedSubject(join(scratch, "repository"), count);
  const { path, commits } = subject;
  await compare(`One image tag among ${count}, empty cache`, (build) =>
    measureSyncplan(subject, commits.one, emptyCache(scratch), { build }),
  );
  const cacheOf = (build: string | undefined) => join(scratch, build ? "theirs" : "ours");
  for (const build of builds) await measureSyncplan(subject, commits.all, cacheOf(build), { build });
  const pushes = Array.from({ length: turns }, (_, turn) => commit(path, oneValuesFile(`3.${turn}.0`), commits.all));
  await compare(`A second push after a change to all ${count}`, (build, turn) =>
    measureSyncplan(subject, pushes[turn] ?? "", cacheOf(build), { build }),
  );
}

function compareCommit(argument: string, scratch: string) {
  const [path = "", head = "HEAD"] = argument.split("@");
  const commits = { base: git(path, "rev-parse", `${head}^`) };
  return compare(`${argument}, empty cache`, (build) =>
    measureSyncplan({ path, commits }, head, emptyCache(scratch), { build }),
  );
}

console.log(`Medians of ${turns} turns, on ${describeMachine()}\n`);
console.log("| Change | This build | The other | Ratio | This build's own CPU | The other's | Ratio |");
console.log("|---|---|---|---|---|---|---|");
for (const argument of subjects.length ? subjects : ["500"]) {
  await withScratch((scratch) =>
    /^\d+$/.test(argument) ? compareGenerated(Number(argument), scratch) : compareCommit(argument, scratch),
  );
}
