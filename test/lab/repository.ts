// Turns a scenario folder into a git repository with the commits `base`, `head` and `revert`.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { basename, resolve } from "node:path";

const identity = { NAME: "Example", EMAIL: "dev@example.com", DATE: "2026-01-01T00:00:00Z" };
const env = { ...process.env };
for (const role of ["AUTHOR", "COMMITTER"])
  for (const [key, value] of Object.entries(identity)) env[`GIT_${role}_${key}`] = value;

// One script, since starting a program from a large Node process takes longer than Git's work.
const BUILD = `
  commit() {
    git --work-tree "$SCENARIO/$1" add --all --force
    tree=$(git write-tree)
    git read-tree --empty
    shift
    git commit-tree "$tree" "$@"
  }
  git init --quiet --initial-branch main
  git remote add origin "$ORIGIN"
  base=$(commit base -m Base)
  head=$(commit head -m Change -p "$base")
  revert=$(commit base -m "Revert the change" -p "$head")
  git reset --quiet --hard "$base"
  git tag v1 "$base"
  git branch change "$head"
  echo "$base $head $revert"
`;

/** Leaves `main` and the tag `v1` at base and the branch `change` at head; the work tree is at base. */
export function buildRepository(scenario, directory) {
  mkdirSync(directory, { recursive: true });
  const own = { SCENARIO: resolve(scenario), ORIGIN: `https://git.example.com/acme/${basename(scenario)}.git` };
  const run = (program, ...args) =>
    execFileSync(program, args, { cwd: directory, env: { ...env, ...own }, encoding: "utf8" }).trim();
  const [base, head, revert] = run("sh", "-ec", BUILD).split(" ");
  return { git: (...args) => run("git", ...args), base, head, revert };
}
