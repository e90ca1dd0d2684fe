import type { Command } from "commander";

/** The commands that talk to a forge. Each loads its libraries only when it runs. */
export function addForgeCommands(program: Command): void {
  program
    .command("serve")
    .summary("review pull requests as a service")
    .description("Answers webhooks on PORT, and keeps one comment and one status on each pull request.")
    .option("--no-worker", "leave the planning to `syncplan worker` processes (needs REDIS_URL)")
    .addHelpText(
      "after",
      `
GitHub needs APP_ID, PRIVATE_KEY and WEBHOOK_SECRET, which \`syncplan setup\` makes.
GitLab needs GITLAB_TOKEN and GITLAB_WEBHOOK_SECRET, and GITLAB_URL if self-managed.
docs/operating.md lists the other variables.`,
    )
    .action(async ({ worker }) => (await import("./serve.ts")).runService({ webhooks: true, jobs: worker }));

  program
    .command("worker")
    .summary("take reviews from the service's queue")
    .description(
      "Plans and posts the reviews that `serve` queues in REDIS_URL. It takes the same variables as `serve`.",
    )
    .action(async () => (await import("./serve.ts")).runService({ webhooks: false, jobs: true }));

  program
    .command("setup")
    .summary("register a private GitHub app")
    .description("Registers a private GitHub app through your browser, and writes the variables that `serve` needs.")
    .requiredOption("--url <url>", "where GitHub will reach the service")
    .option("--org <name>", "the organization that will own the app (default: your own account)")
    .option("--github-url <url>", "the address of GitHub Enterprise Server", "https://github.com")
    .option("--port <port>", "the local port for your browser; 0 takes a free one", "0")
    .option("--out <file>", "where to write the variables", "syncplan.env")
    .action(async (flags) => (await import("./setup.ts")).setupCommand(flags));

  program
    .command("ci")
    .summary("review a pull request in GitHub Actions or GitLab CI")
    .description("Plans the CI job's pull request, and posts the comment with GITHUB_TOKEN or GITLAB_TOKEN if it may.")
    .option("--repo <dir>", "the job's checkout", ".")
    .option("--summary <file>", "append the comment to this file (default: GITHUB_STEP_SUMMARY)")
    .option("--html <file>", "write the full report to this file")
    .addHelpText("after", "\nExit 0: nothing blocks. Exit 1: an error. Exit 2: incomplete, or no plan.")
    .action(async (flags) => (await import("./ci.ts")).ciCommand(flags));
}
