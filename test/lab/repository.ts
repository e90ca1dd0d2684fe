// Turns a scenario folder into a git repository with the commits `base`, `head` and `revert`.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { basename, resolve } from "node:path";

const identity = { NAME: "Example", EMAIL: "dev@example.com", DATE: "2026-01-01T00:00:00Z" };
const env = { ...process.env };
for (const role of ["AUTHOR", "COMMITTER"])
  for (const [key, value] of Object.entries(identity)) env[`GIT_${role}_${key}`] = value;

/** Leaves `main` and the tag `v1` at base and the branch `change` at head; the work tree is at base. */
export function buildRepository(scenario, directory) {
  mkdirSync(directory, { recursive: true });
  const git = (...args) => execFileSync("git", args, { cwd: directory, env, encoding: "utf8" }).trim();
  const commit = (side, message, ...parents) => {
    git("--work-tree", resolve(scenario, side), "add", "--all", "--force");
    const tree = git("write-tree");
    git("read-tree", "--empty");
    return git("commit-tree", tree, "-m", message, ...parents.flatMap((parent) => ["-p", parent]));
  };
  git("init", "--quiet", "--initial-branch", "main");
  git("remote", "add", "origin", `https://git.example.com/acme/${basename(scenario)}.git`);
  const base = commit("base", "Base");
  const head = commit("head", "Change", base);
  const revert = commit("base", "Revert the change", head);
  git("reset", "--quiet", "--hard", base);
  git("tag", "v1", base);
  git("branch", "change", head);
  return { git, base, head, revert };
}
