import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { hasLiveAccess, withoutLiveAccess } from "../follow/live-access.ts";
import { UnusableInput } from "../io/errors.ts";
import { CONFIG_FILES } from "../load/open/config.ts";
import { withRepository } from "../load/open/open.ts";
import type { LoadRequest } from "../load/open/request.ts";
import { survey } from "../load/survey.ts";
import type { JsonObject } from "../model/json.ts";
import { list, plural } from "../model/prose.ts";
import { clip, plain, shortCommit } from "../report/outline/text.ts";
import type { Advice } from "./advice/advice.ts";
import { compareWithArgo } from "./doctor/live.ts";
import type { Question, Reasons } from "./init/file.ts";
import { configText, questionsAbout } from "./init/file.ts";
import type { DraftTrial, Examiner } from "./init/trial.ts";
import { improve, openAdvice } from "./init/trial.ts";
import { replayChange } from "./replay/change.ts";
import type { PastChange } from "./replay/history.ts";
import { lastChanges } from "./replay/history.ts";
import { totals } from "./replay/print.ts";
import type { ReplayedChange } from "./replay/summary.ts";
import type { RepositoryOptions } from "./runtime.ts";
import { runtimeFor } from "./runtime.ts";
import { resolveBranch } from "./shared/branch.ts";
import { printable, printStep, withProgress } from "./shared/progress.ts";

interface InitOptions extends RepositoryOptions {
  last: number;
  branch?: string;
  out?: string;
}

function alreadyExists(file: string): UnusableInput {
  return new UnusableInput(`${file} exists, and init overwrites nothing. Name another file with --out.`);
}

function examinerFor(request: LoadRequest, changes: PastChange[]): Examiner {
  // No gap depends on the API server, which would take most of the time.
  const runtime = { ...withoutLiveAccess(request.runtime), apiServer: "off" } as const;
  const withDraft = (draft: JsonObject): LoadRequest => ({ ...request, runtime, policy: () => draft });
  return {
    survey: (draft) => survey(withDraft(draft)),
    async replay(draft, commits) {
      const replayed: ReplayedChange[] = [];
      for (const change of changes.filter(({ commit }) => commits?.includes(commit) ?? true)) {
        printStep(`  Planning ${shortCommit(change.commit)} ${clip(change.subject, 80)}`);
        replayed.push(await replayChange(change, withDraft(draft)));
      }
      return replayed;
    },
    announce: ({ what, suggestion = {} }) => printStep(`Trying ${list(Object.keys(suggestion))} for ${plain(what)}`),
  };
}

/** The configuration that there is, with what Argo CD says of itself where it can be asked. */
async function firstDraft(request: LoadRequest): Promise<{ draft: JsonObject; reasons: Reasons }> {
  let written: JsonObject = {};
  const policy = (own: JsonObject): JsonObject => {
    written = own;
    return own;
  };
  await withRepository({ ...request, policy }, "commit", async () => {});
  if (!hasLiveAccess(request.runtime)) return { draft: written, reasons: {} };
  printStep("Asking Argo CD");
  const { draft, lines } = await compareWithArgo(request);
  for (const { state, message } of lines) if (state === "problem") printStep(`  ${message}`);
  const reasons = Object.fromEntries(Object.keys(draft).map((key) => [key, ["As Argo CD reported it."]]));
  return { draft: { ...written, ...draft }, reasons };
}

function withReasonsFor(kept: Advice[], reasons: Reasons): Reasons {
  const all = { ...reasons };
  for (const { what, reason, suggestion = {} } of kept)
    for (const key of Object.keys(suggestion))
      all[key] = [...(all[key] ?? []), `${what}: ${reason} Check that this is right.`];
  return all;
}

function summary(file: string, first: DraftTrial, best: DraftTrial, questions: Question[]): string {
  const count = ({ found }: DraftTrial): string => plural(found.applications.length, "Application");
  const state = (trial: DraftTrial): string =>
    `${count(trial)}.${trial.changes.length ? ` ${totals(trial.changes)}` : ""}`;
  const needsNetwork = openAdvice(best).some(({ cause }) => cause === "offline");
  const lines = [
    `Wrote ${file}, with ${list(Object.keys(best.draft), 10) || "no settings"}.`,
    ...(best === first ? [state(best)] : [`Before: ${state(first)}`, `With it: ${state(best)}`]),
    ...(needsNetwork ? ["Some sources need a download, which is not done offline."] : []),
    ...(questions.length ? ["", "Only you can supply these. The file has an example where a key fits."] : []),
    ...questions.map(({ text }) => `  - ${plain(text)}`),
    "",
    `Read the file, try it with syncplan replay --config ${file}, and merge it as .syncplan.yaml.`,
  ];
  return printable(`${lines.join("\n")}\n`);
}

export async function initCommand(options: InitOptions): Promise<void> {
  const { repo, config: configFile, last, out } = options;
  const { commit: head, branch: targetBranch, root } = await resolveBranch(repo, options.branch);
  const [file = "", ...namesakes] = out ? [out] : CONFIG_FILES.map((name) => relative(".", join(root, name)));
  const existing = [file, ...namesakes].find((path) => existsSync(path));
  if (existing) throw alreadyExists(existing);
  if (!existsSync(dirname(file))) throw new UnusableInput(`there is no folder ${dirname(file)}.`);
  const changes = await lastChanges(repo, head, last);

  const { first, best, reasons } = await withProgress(async (hooks) => {
    const request = { repo, head, configFile, targetBranch, runtime: runtimeFor(options), ...hooks };
    const examiner = examinerFor(request, changes);
    const { draft, reasons } = await firstDraft(request);
    printStep("Finding and rendering the Applications");
    const first = { draft, found: await examiner.survey(draft), changes: await examiner.replay(draft) };
    const { best, kept } = await improve(first, examiner);
    return { first, best, reasons: withReasonsFor(kept, reasons) };
  });
  const questions = questionsAbout(best);
  await writeFile(file, configText(best.draft, reasons, questions), { flag: "wx" }).catch((error) => {
    throw error.code === "EEXIST"
      ? alreadyExists(file)
      : new UnusableInput(`${file} cannot be written (${error.code}).`);
  });
  process.stdout.write(summary(file, first, best, questions));
}
