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

/** A plan that is not checked in full is never low, so the share among the others is given too. */
function printRisk(plans) {
  const seen = plans.filter((plan) => plan && !plan.incomplete);
  const low = seen.filter(({ risk }) => risk.level === "low");
  console.log(`${share(low, plans)} have a low risk, which is ${share(low, seen)} that were checked in full.`);
}

/** Prints each proved fix of a fault beside the files that its author's repair edits. */
async function printFixes({ repository, repair }, findings) {
  const diff = ["-C", join(clones, repository.replace("/", "+")), "diff", "--name-only", `${repair}^`, repair];
  const repaired = (await execa("git", diff)).stdout.split("\n");
  for (const { edits, editSummary } of findings.filter((one) => one.edits)) {
    const where = edits.every(({ path }) => repaired.includes(path)) ? "files that" : "other files than";
    console.log(`  A fix edits ${where} ${repair} edits: ${editSummary}`);
  }
}

async function scoreFaults(faults) {
  const results = [];
  for (const fault of faults) {
    const plan = await planOf(fault);
    const namesIt = ({ title, message, field }) => fault.pattern?.test(`${title} ${message} ${field}`);
    const naming = raisedBy(plan).flatMap(({ finding, findings }) => (findings.some(namesIt) ? finding : []));
    const rules = naming.map(({ rule }) => rule);
    const result = rules.length ? "flagged" : !plan || plan.incomplete ? "not checked" : "missed";
    results.push({ ...fault, plan: plan && { incomplete: plan.incomplete, risk: plan.risk }, result });
    if (fault.knownFrom === "git")
      console.log(`${fault.repository} ${fault.change} ${result} ${rules.join(" ")}: ${fault.what}`);
    if (naming.length) await printFixes(fault, naming);
  }
  const knownFrom = (source) => results.filter((fault) => fault.knownFrom === source);
  const having = (result) => knownFrom("git").filter((fault) => fault.result === result);
  console.log(`
${faults.length} faults: Git shows ${knownFrom("git").length}, something else ${knownFrom("elsewhere").length}, and only running it ${knownFrom("running").length}.
Of those that Git shows, ${share(having("flagged"), knownFrom("git"))} are flagged, ${having("not checked").length} not checked and ${having("missed").length} missed.`);
  printRisk(results.map(({ plan }) => plan));
}

async function scoreRoutine(commits) {
  const results = [];
  for (const commit of commits) {
    const plan = await planOf(commit);
    const raised = raisedBy(plan).map(({ finding }) => finding);
    results.push({ plan: plan && { incomplete: plan.incomplete, risk: plan.risk }, raised });
    for (const { severity, rule, title } of raised)
      console.log(`${commit.repository} ${commit.change} ${severity} ${rule}: ${title}`);
  }
  const seen = results.filter(({ plan }) => plan && !plan.incomplete);
  const having = (severity, among) => among.filter(({ raised }) => raised.some((one) => one.severity === severity));
  console.log(`
${share(having("error", results), results)} commits have an error, and ${having("warning", results).length} a warning.
Of the ${seen.length} that were checked in full, ${having("error", seen).length} have an error, and ${having("warning", seen).length} a warning.`);
  printRisk(results.map(({ plan }) => plan));
  const rules = results.flatMap(({ raised }) => [...new Set(raised.map(({ rule }) => rule))]);
  for (const rule of [...new Set(rules)].sort()) console.log(`${rule}: ${rules.filter((one) => one === rule).length}`);
}

const { faults, routine } = readSample();
if (set === "routine") await scoreRoutine(routine.filter(isWanted));
else await scoreFaults(faults.filter((fault) => fault.half === set && isWanted(fault)));
