import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { newServers, withKeptServers } from "../io/api-server/supply.ts";
import { UnusableInput } from "../io/errors.ts";
import type { Plan } from "../model/plan.ts";
import { ChangeFiles } from "../plan/change-files.ts";
import { describeEdits } from "../plan/fixes/edits.ts";
import { fixAll } from "../plan/fixes/index.ts";
import { raisedIn } from "../plan/fixes/proof.ts";
import type { Texts } from "../plan/fixes/steps.ts";
import type { Planned } from "../plan/index.ts";
import { planWithCures } from "../plan/index.ts";
import type { PlanningRequest } from "../plan/prediction-store.ts";
import { plain } from "../report/outline/text.ts";
import { unique } from "../util/group.ts";
import type { PlanOptions } from "./plan.ts";
import { EXIT_CODES, printPlan, requestOf } from "./plan.ts";
import { printable, withProgress } from "./shared/progress.ts";

/** Writes nothing unless every file is as it was planned. */
async function write(texts: Texts, { files, plan }: Planned, request: PlanningRequest): Promise<void> {
  const onDisk = new ChangeFiles({ ...request, head: undefined }, plan.commits);
  for (const path of texts.keys()) {
    if ((await onDisk.text(path)) !== (await files.text(path)))
      throw new UnusableInput(
        `${path} in the working tree is not the file that was planned. Check the change out, or use --dry-run.`,
      );
  }
  for (const [path, text] of texts) await writeFile(join(await onDisk.root(), path), text);
}

function describeRest(plan: Plan): string[] {
  const left = raisedIn(plan).map(
    ({ finding: { severity, title, fix } }) => `  ${plain(`${severity}: ${title}. ${fix}`)}`,
  );
  const gaps = plan.ledger.gaps.map(({ reason }) => `  not checked: ${plain(reason)}`);
  return left.length + gaps.length
    ? ["Left for you:", ...unique([...left, ...gaps])]
    : ["No error or warning is left."];
}

export async function fixCommand(options: PlanOptions & { dryRun?: boolean }): Promise<void> {
  const request = requestOf(options);
  const { first, fixes } = await withProgress((hooks) =>
    withKeptServers(newServers(request.runtime), async (servers) => {
      const planned = await planWithCures({ ...request, ...hooks }, servers);
      return { first: planned, fixes: await fixAll({ ...request, ...hooks }, planned, servers) };
    }),
  );
  const { planned = first, texts = new Map() } = fixes.at(-1) ?? {};
  if (!options.dryRun) await write(texts, first, request);
  const done = fixes.map(({ summary }) => plain(`${options.dryRun ? "Would fix" : "Fixed"}: ${summary}`));
  const files = texts.size && !options.dryRun ? [`Edited ${[...texts.keys()].join(", ")}.`] : [];
  const told = printable(`${[...done, ...files, ...describeRest(planned.plan)].join("\n")}\n`);
  // Standard output has the patch alone, for `git apply`, or the plan of what is left in another format.
  const isData = options.dryRun || options.format !== "terminal";
  (isData ? process.stderr : process.stdout).write(told);
  if (options.dryRun) process.stdout.write((await describeEdits(texts, first.files)).patch);
  else if (isData) await printPlan(planned.plan, options.format);
  process.exitCode = EXIT_CODES[planned.plan.verdict];
}
