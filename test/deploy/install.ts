// Installs syncplan as a stranger would, into an empty folder, and runs `plan` and `serve` from there.
// Usage: npm run test:install -- [tarball|git]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { GitHubDouble } from "../bot/support/github.ts";
import { changes, gitops } from "../bot/support/gitops.ts";
import { cleanEnv, remove, Service, tempDir } from "../bot/support/processes.ts";

const project = fileURLToPath(new URL("../..", import.meta.url));
const dir = tempDir();
const env = cleanEnv({ SYNCPLAN_CACHE_DIR: join(dir, "cache") });
const run = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, env, encoding: "utf8" });

function installPackage(spec: string) {
  const folder = join(dir, "user");
  mkdirSync(folder);
  run(
    folder,
    "npm",
    "install",
    "--prefix",
    folder,
    "--no-audit",
    "--no-fund",
    "--prefer-offline",
    // Makes an error of the warning that a dependency needs a newer Node.
    "--engine-strict",
    "--loglevel=error",
    spec,
  );
  return join(folder, "node_modules/.bin/syncplan");
}

const ways: Record<string, () => string> = {
  tarball() {
    const packed = run(project, "npm", "pack", "--silent", "--pack-destination", dir).trim().split("\n").at(-1);
    return installPackage(join(dir, packed ?? ""));
  },
  git: () => installPackage(`git+file://${project}#${run(project, "git", "rev-parse", "HEAD").trim()}`),
};

const [way = "tarball"] = process.argv.slice(2);
const forge = await new GitHubDouble().start();
let service: Service | undefined;
try {
  const syncplan = ways[way]();
  const pull = forge.openPull(forge.addProject(gitops), changes.release("1.1.0"));
  const clone = join(dir, "gitops");
  run(dir, "git", "clone", "--quiet", "--branch", pull.branch, pull.project.git.dir, clone);
  run(clone, "git", "remote", "set-url", "origin", pull.project.url);
  assert.match(run(clone, syncplan, "plan", "--base", "origin/main"), /web-prod[\s\S]*1\.1\.0/);

  service = await new Service(forge.env(), ["serve"], syncplan).start();
  assert.equal(await service.deliver(forge.pullEvent(pull, "opened")), 200);
  for (let waited = 0; waited < 120 && forge.statuses(pull).length < 2; waited++) await sleep(1000);
  assert.equal(forge.statuses(pull).at(-1)?.state, "success", service.output);
  assert.match(forge.botComments(pull).join(), /web-prod[\s\S]*1\.1\.0/);
  console.log(`Installed by way of ${way}: plan and serve work.`);
} finally {
  await service?.dispose();
  await forge.stop();
  remove(dir);
}
