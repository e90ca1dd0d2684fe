// Plans past commits of a real repository, offline, each against its parent, and counts what they raise.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { execa } from "execa";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { plan } from "../../src/plan/index.ts";
import { renderReport } from "../../src/report/index.ts";
import { causes } from "../../src/report/outline/causes.ts";

const program = new Command("npm run accuracy:history --")
  .argument("<repo>", "a clone")
  .argument("<commit>", "replay the commits before this one")
  .argument("[paths...]", "only commits that touch these")
  .option("--count <n>", "how many to replay", Number, 100)
  .option("--branch <name>", "the branch that Applications follow", "main")
  .option("--config <file>", "in place of .syncplan.yaml")
  .option("--out <dir>", "where to write each commit's comment")
  .parse();
const [repo, last, ...paths] = program.args;
const { count, branch, config, out } = program.opts();

const { stdout } = await execa("git", ["rev-list", "--no-merges", "--min-parents=1", `${last}^`, "--", ...paths], {
  cwd: repo,
});
const runtime = { ...readRuntimeSettings(process.env), offline: true };
const replayed = [];
const skipped = { "deploy nothing": 0, "need a download": 0 };
if (out) mkdirSync(out, { recursive: true });

for (const commit of stdout.split("\n")) {
  if (replayed.length === count) break;
  const result = await plan({
    repo,
    base: `${commit}^`,
    head: commit,
    targetBranch: branch,
    configFile: config,
    runtime,
  });
  if (result.incomplete || !result.applications.length) {
    skipped[result.incomplete ? "need a download" : "deploy nothing"]++;
    continue;
  }
  const raised = causes(result)
    .map(({ finding }) => finding)
    .filter(({ severity }) => severity !== "note");
  replayed.push({ verdict: result.verdict, raised });
  console.log([commit.slice(0, 9), result.verdict, ...raised.map(({ rule }) => rule)].join(" "));
  if (out) writeFileSync(join(out, `${commit.slice(0, 9)}.md`), await renderReport(result, "markdown"));
}

const tally = (items) =>
  [...new Set(items)]
    .sort()
    .map((item) => `${item} ${items.filter((other) => other === item).length}`)
    .join(", ") || "none";
const rulesAt = (severity) =>
  replayed.flatMap(({ raised }) => raised.filter((finding) => finding.severity === severity).map(({ rule }) => rule));
const warnings = replayed
  .map(({ raised }) => raised.filter(({ severity }) => severity === "warning").length)
  .sort((a, b) => a - b);
console.log(`
Replayed ${replayed.length}; skipped ${Object.entries(skipped)
  .map(([why, n]) => `${n} that ${why}`)
  .join(" and ")}.
Verdicts: ${tally(replayed.map(({ verdict }) => verdict))}
Errors: ${tally(rulesAt("error"))}
Warnings: ${tally(rulesAt("warning"))}
Warnings on the median commit: ${warnings[Math.floor(warnings.length / 2)] ?? 0}`);
