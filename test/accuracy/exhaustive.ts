// Holds the ordinary plan, cold and warm, to the one that takes no shortcut.
// npm run accuracy:exhaustive                    on every recorded scenario
// npm run accuracy:exhaustive -- REPO [COMMITS]  on the last commits of a clone, offline
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { changedPaths } from "../../src/model/path.ts";
import { plan } from "../../src/plan/index.ts";
import { SCENARIOS, scenarioNames, withScenario } from "../lab/replay.ts";
import { oneServer } from "../support/one-server.ts";

const servers = oneServer();
const results = [];

async function compare(name, request) {
  const planned = async (more) => JSON.parse(JSON.stringify(await plan({ ...request, ...more }, servers)));
  const exhaustive = await planned({ exhaustive: true });
  const plans = [await planned({ reuseFrom: 1 }), await planned({ reuseFrom: 1 })];
  const paths = plans.flatMap((ordinary) => changedPaths(ordinary, exhaustive).map((path) => path.join(".")));
  if (paths.length) console.log(`${name}: ${[...new Set(paths)].join(", ")}`);
  results.push(paths.length === 0);
}

const [repo, count = "30"] = process.argv.slice(2);
if (repo) {
  const SYNCPLAN_CACHE_DIR = mkdtempSync(join(tmpdir(), "syncplan-exhaustive-"));
  const runtime = readRuntimeSettings({ ...process.env, SYNCPLAN_OFFLINE: "true", SYNCPLAN_CACHE_DIR });
  const git = (...args) => execFileSync("git", ["-C", repo, ...args], { encoding: "utf8" }).trim();
  const targetBranch = git("branch", "--show-current");
  for (const head of git("rev-list", "--first-parent", `-${count}`, "HEAD").split("\n"))
    await compare(head, { repo, base: `${head}^`, head, targetBranch, runtime });
  rmSync(SYNCPLAN_CACHE_DIR, { recursive: true });
} else {
  for (const name of scenarioNames()) await withScenario(join(SCENARIOS, name), (request) => compare(name, request));
}
await servers.stop();
console.log(`${results.filter(Boolean).length} of ${results.length} plans equal the exhaustive one`);
process.exitCode = results.every(Boolean) ? 0 : 1;
