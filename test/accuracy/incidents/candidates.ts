// Lists a repository's commits for labelling, newest first: repairs with the change that each repairs, or routine commits.
import { dirname } from "node:path";
import { Command } from "commander";
import { execa } from "execa";

const program = new Command("tsx test/accuracy/incidents/candidates.ts")
  .argument("<repo>", "a clone")
  .option("--count <n>", "how many to list", Number, 20)
  .option("--routine", "list commits that neither repair nor were repaired")
  .parse();
const [repo] = program.args;
const { count, routine } = program.opts();

const REPAIR = /\b(fix(?!\(deps)|hotfix|revert|roll ?back|typo|correct|repair|broken|missing|wrong)/i;
const MANIFEST = /\.(ya?ml|json|jsonnet|libsonnet|tpl)$/;
const NOT_DEPLOYED =
  /(^|\/)(\.[^/]+|docs?|tests?|e2e[^/]*|website|hack|scripts|images|tofu|infrastructure\/local|omni)(\/|$)|renovate|package(-lock)?\.json/;
const WITHIN_SECONDS = 14 * 24 * 3600;

const git = async (...args) => (await execa("git", args, { cwd: repo, reject: false })).stdout;
const lines = (text) => text.split("\n").filter(Boolean);
const timeOf = async (commit) => Number(await git("log", "-1", "--format=%ct", commit));

async function manifestsOf(commit) {
  const paths = lines(await git("diff", "--name-only", "--no-renames", `${commit}^`, commit));
  return paths.filter((path) => MANIFEST.test(path) && !NOT_DEPLOYED.test(path));
}

/** A merge commit has its pull request's title in its body. */
async function titleOf(commit) {
  const [subject, body] = lines(await git("log", "-1", "--format=%B", commit));
  return subject.startsWith("Merge pull request") ? `${subject} ${body ?? ""}` : subject;
}

/** The last commit that wrote a line which the repair takes away, or else the last that touched the same folders. */
async function changeBefore(repair, paths) {
  const blamed = new Set();
  for (const path of paths) {
    const hunks = (await git("diff", "-U0", `${repair}^`, repair, "--", path)).matchAll(/^@@ -(\d+)(?:,(\d+))? /gm);
    const ranges = [...hunks].filter(([, , size]) => size !== "0").map(([, from, size]) => `-L${from},+${size ?? 1}`);
    if (!ranges.length) continue;
    for (const line of lines(await git("blame", "--first-parent", "-lsw", ...ranges, `${repair}^`, "--", path))) {
      blamed.add(line.slice(0, 40));
    }
  }
  const earlier = lines(await git("rev-list", "--first-parent", "-200", `${repair}^`, "--", ...paths.map(dirname)));
  const change = blamed.size ? earlier.find((commit) => blamed.has(commit)) : earlier[0];
  return change && (await timeOf(repair)) - (await timeOf(change)) <= WITHIN_SECONDS ? change : undefined;
}

const repaired = new Set();
let listed = 0;
for (const commit of lines(await git("rev-list", "--first-parent", "--min-parents=1", "HEAD"))) {
  if (listed === count) break;
  const paths = await manifestsOf(commit);
  if (!paths.length) continue;
  if (REPAIR.test(await titleOf(commit))) {
    const change = await changeBefore(commit, paths);
    if (!change || repaired.has(change)) continue;
    repaired.add(change);
    if (routine) continue;
    console.log(change.slice(0, 12), commit.slice(0, 12));
    listed++;
  } else if (routine && !repaired.has(commit)) {
    console.log(commit.slice(0, 12));
    listed++;
  }
}
