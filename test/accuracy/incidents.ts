// Plans real changes that had to be repaired, and routine ones, and counts what the reviews flag.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command, Option } from "commander";
import { execa } from "execa";
import { causes } from "../../src/report/outline/causes.ts";
import { readSample } from "./incidents/sample.ts";

const program = new Command("npm run accuracy:incidents --")
  .argument("<clones>", "a folder with a clone of each repository, as OWNER+NAME")
  .requiredOption("--out <dir>", "where plans are kept; one that is there already is not made again")
  .addOption(new Option("--set <name>", "what to score").choices(["working", "unseen", "routine"]).default("working"))
  .option("--only <text>", "only the repositories or commits whose name contains this", "")
  .option("--cli <file>", "another build of syncplan", join(import.meta.dirname, "../../dist/cli/main.js"))
  .parse();
const [clones] = program.args;
const { out, set, only, cli } = program.opts();
mkdirSync(out, { recursive: true });

/** The commit against its parent. Undefined if syncplan gives no plan. */
async function planOf({ repository, branch, change }) {
  const file = join(out, `${change}.json`);
  if (!existsSync(file)) {
    const where = ["--repo", join(clones, repository.replace("/", "+")), "--target-branch", branch];
    const commits = ["--base", `${change}^`, "--head", change];
    const args = [cli, "plan", "--offline", "--format", "json", ...where, ...commits];
    const { stdout, stderr } = await execa("node", args, { reject: false, maxBuffer: 2 ** 30 });
    if (!stdout) return void console.log(`${repository} ${change}: ${stderr.split("\n")[0]}`);
    writeFileSync(file, stdout);
  }
  return JSON.parse(readFileSync(file, "utf8"));
}

const isRaised = ({ rule, severity }) => severity !== "note" && rule !== "not-checked";
const raisedBy = (plan) => (plan ? causes(plan).filter(({ finding }) => isRaised(finding)) : []);
const isWanted = ({ repository, change }) => `${repository} ${change}`.includes(only);
const share = (part, whole) => `${part.length} of ${whole.length}`;

async function scoreFaults(faults) {
  const results = [];
  for (const fault of faults.filter(({ knownFrom }) => knownFrom === "git")) {
    const plan = await planOf(fault);
    const namesIt = ({ title, message, field }) => fault.pattern.test(`${title} ${message} ${field}`);
    const rules = raisedBy(plan).flatMap(({ finding, findings }) => (findings.some(namesIt) ? finding.rule : []));
    const result = rules.length ? "flagged" : !plan || plan.incomplete ? "not checked" : "missed";
    results.push(result);
    console.log(`${fault.repository} ${fault.change} ${result} ${rules.join(" ")}: ${fault.what}`);
  }
  const having = (result) => results.filter((one) => one === result);
  const knownFrom = (source) => faults.filter((fault) => fault.knownFrom === source).length;
  console.log(`
${faults.length} faults: Git shows ${knownFrom("git")}, something else ${knownFrom("elsewhere")}, and only running it ${knownFrom("running")}.
Of those that Git shows, ${share(having("flagged"), results)} are flagged, ${having("not checked").length} not checked and ${having("missed").length} missed.`);
}

async function scoreRoutine(commits) {
  const results = [];
  for (const commit of commits) {
    const plan = await planOf(commit);
    const raised = raisedBy(plan).map(({ finding }) => finding);
    results.push({ isSeen: plan && !plan.incomplete, raised });
    for (const { severity, rule, title } of raised)
      console.log(`${commit.repository} ${commit.change} ${severity} ${rule}: ${title}`);
  }
  const seen = results.filter(({ isSeen }) => isSeen);
  const having = (severity, among) => among.filter(({ raised }) => raised.some((one) => one.severity === severity));
  console.log(`
${share(having("error", results), results)} commits have an error, and ${having("warning", results).length} a warning.
Of the ${seen.length} that were checked in full, ${having("error", seen).length} have an error, and ${having("warning", seen).length} a warning.`);
  const rules = results.flatMap(({ raised }) => [...new Set(raised.map(({ rule }) => rule))]);
  for (const rule of [...new Set(rules)].sort()) console.log(`${rule}: ${rules.filter((one) => one === rule).length}`);
}

const { faults, routine } = readSample();
if (set === "routine") await scoreRoutine(routine.filter(isWanted));
else await scoreFaults(faults.filter((fault) => fault.half === set && isWanted(fault)));
