#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { assetPath } from "../io/assets.ts";
import { UnusableInput } from "../io/errors.ts";
import { limitGarbage } from "../io/process/heap.ts";
import { addForgeCommands } from "./forge-commands.ts";

const UNUSABLE = 2;
const { version } = JSON.parse(readFileSync(assetPath("package.json"), "utf8"));

// Each command imports its own file when it runs, so that `plan` never loads a forge's library.
// A command sets `process.exitCode`; an `UnusableInput` that it throws is printed without a stack.
const program = new Command("syncplan")
  .description("Says what Argo CD will do with a change, and whether it can be undone.")
  .version(version)
  .showHelpAfterError("Run with --help for the options.")
  .exitOverride();

function repositoryCommand(name: string, summary: string): Command {
  return program
    .command(name)
    .summary(summary)
    .option("--repo <dir>", "the Git repository", ".")
    .option("--config <file>", "use this file in place of .syncplan.yaml")
    .option("--offline", "download nothing; what needs a download is reported as not checked");
}

function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number above 0.");
}

function stuckAfter(): Option {
  return new Option(
    "--stuck-after <seconds>",
    "a sync or a rollout that takes longer is stuck (default: 900)",
  ).argParser(wholeNumber);
}

function format(...choices: [string, ...string[]]): Option {
  return new Option("--format <format>", "what to print").choices(choices).default(choices[0]);
}

function changeCommand(name: string, summary: string): Command {
  return repositoryCommand(name, summary)
    .option("--base <ref>", "the branch that the change merges into (default: the default branch)")
    .option("--head <ref>", "the change (default: the working tree, untracked files included)")
    .option("--target-branch <name>", "the branch that --base stands for, when it is a commit")
    .addOption(format("terminal", "markdown", "json", "html", "sarif"));
}

changeCommand("plan", "say what merging a change will do")
  .description("Renders what the change affects, and predicts Argo CD's sync and its revert. It needs no cluster.")
  .addHelpText(
    "after",
    `
Examples:
  syncplan plan                                   your edits, against the default branch
  syncplan plan --base prod --head main           a promotion
  syncplan plan --format html > plan.html         the full report

Exit codes: 0 pass or warn; 1 fail; 2 incomplete, or unusable input.`,
  )
  .action(async (options) => (await import("./plan.ts")).planCommand(options));

changeCommand("fix", "apply the edits that are proved to cure findings")
  .description(
    "Edits the working tree where a new plan shows that an edit cures a finding and does no harm, and says what is left.",
  )
  .option("--dry-run", "print the patch, and edit nothing")
  .addHelpText("after", "\nExit codes: those of plan, for the change with the edits.")
  .action(async (options) => (await import("./fix.ts")).fixCommand(options));

repositoryCommand("render", "print the manifests that Argo CD would render")
  .description("Prints each Application's manifests as repo-server gives them, Secrets included.")
  .option("--ref <ref>", "the commit to render, standing for the default branch (default: the working tree)")
  .option("--app <name...>", "only these Applications, as NAME or INSTANCE/NAME")
  .addOption(format("yaml", "json"))
  .addHelpText("after", "\nExit codes: 0 all rendered; 1 one fails to render; 2 one is not checked, or unusable input.")
  .action(async (options) => (await import("./render.ts")).renderCommand(options));

repositoryCommand("doctor", "check the set-up, and list what syncplan finds")
  .description("Checks the tools, the sandbox and the forge, and lists the repository's Applications and environments.")
  .option("--install", "install the renderers that are missing")
  .option("--argocd-version <version>", "check the tools of this Argo CD (default: the configured one)")
  .addHelpText("after", "\nExit codes: 0 nothing is broken; 1 something is.")
  .action(async (options) => (await import("./doctor.ts")).doctorCommand(options));

repositoryCommand("init", "draft .syncplan.yaml")
  .description("Drafts a configuration, tries it on the last merges, and says what only you can supply.")
  .option("--last <count>", "how many merges to try it on", wholeNumber, 10)
  .option("--branch <ref>", "the branch to look at (default: the default branch)")
  .option("--out <file>", "where to write it (default: .syncplan.yaml in the repository). It must not exist")
  .addHelpText("after", "\nExit codes: 0 written; 2 unusable input.")
  .action(async (options) => (await import("./init.ts")).initCommand(options));

repositoryCommand("replay", "plan the last merges, to see what syncplan would have said")
  .description("Says what would have blocked, what was not checked, and which settings would close most of the gaps.")
  .option("--last <count>", "how many merges", wholeNumber, 30)
  .option("--branch <ref>", "the branch whose merges to plan (default: the default branch)")
  .addOption(format("terminal", "json"))
  .addHelpText("after", "\nExit codes: 0 whatever the verdicts; 2 unusable input.")
  .action(async (options) => (await import("./replay.ts")).replayCommand(options));

repositoryCommand("follow", "wait until Argo CD has deployed a merged change")
  .description("Follows each Application that a merge affects until it is synced and healthy, or has failed.")
  .option("--head <ref>", "the merge (default: the tip of the default branch)")
  .option("--base <ref>", "the branch's tip before the merge (default: the first parent of --head)")
  .option("--target-branch <name>", "the branch that it was merged into, when --head is a commit")
  .option("--timeout <seconds>", "give up after this long", wholeNumber, 1800)
  .addOption(stuckAfter())
  .option("--watch <seconds>", "go on watching for crashes this long after all is healthy", wholeNumber)
  .addOption(format("terminal", "json"))
  .addHelpText(
    "after",
    "\nExit codes: 0 synced and healthy; 1 failed, stuck or not healthy; 2 timed out, unknown, or unusable input.",
  )
  .action(async (options) => (await import("./follow.ts")).followCommand(options));

repositoryCommand("status", "list what is wrong in Argo CD now, and what brought it")
  .description(
    "Lists what is stuck, failed, unhealthy, drifted or waiting for a manual sync, with its cause, its commit and the next command.",
  )
  .argument("[app-or-environment]", "only this one")
  .addOption(stuckAfter())
  .addOption(format("terminal", "json"))
  .addHelpText("after", "\nExit codes: 0 all is well; 1 something is not; 2 still syncing, unknown, or unusable input.")
  .action(async (focus, options) => (await import("./status.ts")).statusCommand(focus, options));

program
  .command("explain")
  .summary("say what a rule is about")
  .description("Gives a rule's reason and its fix. With no rule, lists them all.")
  .argument("[rule]", "a rule's id, as a finding gives it")
  .action(async (rule) => (await import("./explain.ts")).explainCommand(rule));

addForgeCommands(program);
limitGarbage();

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : UNUSABLE;
  else {
    console.error(error instanceof UnusableInput ? `syncplan: ${error.message}` : error);
    process.exitCode = UNUSABLE;
  }
}
