// Times a warm service on a clone's last commits, each as a pull request, beside the renderers' own time for it.
// Usage: npm run bench:history -- [--last N] CLONE...
// The service is offline, so an Application that needs a download is rendered by neither.
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { loadFromGit } from "../../src/load/index.ts";
import type { Side } from "../../src/model/inputs/inputs.ts";
import { GitHubDouble } from "../../test/bot/support/github.ts";
import { withService } from "../load/with-service.ts";
import { measureFloor, type Renders } from "./floor.ts";
import { describeMachine, middle, time, withScratch } from "./measure.ts";
import { git } from "./subject.ts";

const { values, positionals } = parseArgs({
  options: { last: { type: "string", default: "21" } },
  allowPositionals: true,
});
/** Long enough for the spare API server to start. */
const PAUSE_MS = 2500;

interface Change {
  base: string;
  head: string;
}

/** Each change's plan, from the fetch to the comment's text and the HTML report. */
async function planSeconds(clone: string, changes: Change[], scratch: string): Promise<number[]> {
  const forge = await new GitHubDouble().start();
  const project = forge.addProject(() => ({ "README.md": "" }));
  const objects = git(clone, "rev-parse", "--path-format=absolute", "--git-path", "objects");
  writeFileSync(join(project.git.dir, "objects/info/alternates"), objects);
  const policy = join(scratch, "policy.json");
  const defaults = { aliases: [git(clone, "remote", "get-url", "origin")] };
  writeFileSync(policy, JSON.stringify({ repositories: [{ match: "**", defaults }] }));
  const variables = { SYNCPLAN_OFFLINE: "true", SYNCPLAN_API_SERVER: "auto", SYNCPLAN_POLICY: policy };
  return withService(forge, variables, async (deliver, service) => {
    const total = () => service.metric("syncplan_plan_duration_seconds_sum");
    const times: number[] = [];
    for (const { base, head } of changes) {
      project.git.point("refs/heads/main", base);
      const pull = Object.assign(forge.openPull(project, {}), { head });
      for (const ref of [`refs/pull/${pull.number}/head`, `refs/heads/${pull.branch}`]) project.git.point(ref, head);
      const before = await total();
      await deliver(forge.pullEvent(pull, "opened"));
      times.push((await total()) - before);
      console.error(`${head.slice(0, 9)}: ${forge.statuses(pull).at(-1)?.title}`);
      await sleep(PAUSE_MS);
    }
    return times;
  });
}

/** The affected Applications that render offline, on each side. */
async function rendersOf(repo: string, change: Change, scratch: string): Promise<Renders[]> {
  const runtime = { ...readRuntimeSettings(process.env), cacheDir: join(scratch, "cache"), offline: true };
  const { applications } = await loadFromGit({ repo, ...change, runtime });
  const on = (side: Side): Renders => ({
    commit: change[side],
    applications: applications.flatMap(({ selection, [side]: version }) => {
      const render = version?.renders[side];
      const isWhole = render?.status === "rendered" && !render.partial;
      return version && selection === "affected" && isWhole ? version.object : [];
    }),
  });
  return [on("base"), on("head")];
}

async function report(clone: string, scratch: string) {
  const heads = git(clone, "rev-list", "--first-parent", "--reverse", `-${Number(values.last) + 1}`, "HEAD");
  const all = heads.split("\n").map((head) => ({ base: git(clone, "rev-parse", `${head}^`), head }));
  // The first only warms the service.
  const [, ...plans] = await planSeconds(clone, all, scratch);
  console.log(
    `\n## ${clone}, on ${describeMachine()}\n\n| Commit | Renders | The plan | The floor |\n|---|---|---|---|`,
  );
  const rows = [];
  for (const [index, change] of all.slice(1).entries()) {
    const renders = await rendersOf(clone, change, scratch);
    const row = { plan: plans[index] ?? Number.NaN, floor: await measureFloor(clone, renders) };
    const count = renders.flatMap(({ applications }) => applications).length;
    console.log(`| ${change.head.slice(0, 9)} | ${count} | ${time(row.plan)} | ${time(row.floor)} |`);
    rows.push(row);
  }
  const within = rows.filter(({ plan, floor }) => plan <= 3 * floor + 1).length;
  const [{ plan }, { floor }] = [middle(rows, (row) => row.plan), middle(rows, (row) => row.floor)];
  console.log(`\nThe medians: ${time(plan)} for the plan, and ${time(floor)} for the floor.`);
  console.log(`${within} of ${rows.length} take at most three times their floor and a second.`);
}

for (const clone of positionals) await withScratch((scratch) => report(resolve(clone), scratch));
