// Usage: npm run example [-- --format markdown]
// Commits main/ to a scratch repository, lays change/ over it, as a branch, and plans that.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

const here = import.meta.dirname;
const repo = mkdtempSync(join(tmpdir(), "syncplan-example-"));
const git = (...args) =>
  execa("git", ["-c", "user.name=Example", "-c", "user.email=dev@example.com", "-c", "commit.gpgsign=false", ...args], {
    cwd: repo,
  });

cpSync(join(here, "main"), repo, { recursive: true });
await git("init", "--initial-branch=main");
await git("remote", "add", "origin", "https://git.example.com/acme/payments.git");
await git("add", "--all");
await git("commit", "--message=Deploy payments-api");

await git("switch", "--create", "change");
cpSync(join(here, "change"), repo, { recursive: true });
await git("rm", "chart/templates/legacy-flags.yaml");
await git("add", "--all");
await git("commit", "--message=Release 1.5.0, with a migration and a new database Secret");

const plan = [
  join(here, "../../dist/cli/main.js"),
  "plan",
  "--repo",
  repo,
  "--head",
  "change",
  ...process.argv.slice(2),
];
// Its images are made up, so no registry is asked.
const env = { SYNCPLAN_VERIFY_IMAGES: "false" };
const { exitCode } = await execa(process.execPath, plan, { env, stdio: "inherit", reject: false });
rmSync(repo, { recursive: true });
// The plan exits 1, as the change would hang. For the example that is success.
process.exitCode = exitCode === 1 ? 0 : 1;
