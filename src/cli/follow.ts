import { setTimeout as sleep } from "node:timers/promises";
import { ancestryTest } from "../follow/ancestry.ts";
import { checklistAfterMerge } from "../follow/checklist.ts";
import type { Forecast } from "../follow/forecast.ts";
import { forecastOf } from "../follow/forecast.ts";
import { withoutLiveAccess } from "../follow/live-access.ts";
import type { FollowedMerge } from "../follow/observe.ts";
import { followedIn, observe, pauseMs } from "../follow/observe.ts";
import type { FollowedApplication } from "../follow/progress.ts";
import { isAsPredicted, wentWrong } from "../follow/progress.ts";
import { survivalAt } from "../follow/survival.ts";
import type { DeploymentResult } from "../follow/words.ts";
import {
  describeAll,
  describePrediction,
  describeState,
  describeTrouble,
  resultOfAll,
  revertCaveats,
  wayBack,
} from "../follow/words.ts";
import { git } from "../io/git/git.ts";
import type { RuntimeSettings } from "../io/settings/settings.ts";
import { withArgoCds } from "../load/live/live.ts";
import type { LoadRequest } from "../load/open/request.ts";
import type { Config } from "../model/config/config.ts";
import { plan } from "../plan/index.ts";
import { describeItem } from "../report/outline/checklist.ts";
import { plain } from "../report/outline/text.ts";
import { cloneWith, liveRuntimeFor, secretHider } from "./live.ts";
import type { RepositoryOptions } from "./runtime.ts";
import { resolveBranch } from "./shared/branch.ts";
import { printable, withProgress } from "./shared/progress.ts";

interface FollowFlags extends RepositoryOptions {
  base?: string;
  head?: string;
  targetBranch?: string;
  timeout: number;
  stuckAfter?: number;
  watch?: number;
  format: "terminal" | "json";
}

const EXIT_CODES: Readonly<Record<DeploymentResult, number>> = { healthy: 0, wrong: 1, running: 2, unknown: 2 };
const LONGEST_PAUSE_MS = 15_000;

/**
 * Plans without live state, since Argo CD may have synced the change already. Its list of Applications is still used.
 */
async function forecastFromGit(request: LoadRequest): Promise<Forecast> {
  let aliases: string[] | undefined;
  const onConfig = (config: Config): void => {
    aliases ??= config.aliases;
  };
  const planned = await withArgoCds(request, ({ known }) =>
    plan({ ...request, known, onConfig, runtime: withoutLiveAccess(request.runtime) }),
  );
  return forecastOf(planned, aliases ?? []);
}

async function openMerge(flags: FollowFlags, runtime: RuntimeSettings): Promise<FollowedMerge> {
  const { repo, config: configFile } = flags;
  const { commit: head, branch, origin, defaultBranch } = await resolveBranch(repo, flags.head);
  const { base = `${head}^`, targetBranch = branch } = flags;
  const forecast = await withProgress((hooks) =>
    forecastFromGit({ repo, base, head, targetBranch, configFile, runtime, ...hooks }),
  );
  const isMergeOrLater = ancestryTest(head, {}, (revision) => cloneWith(repo, revision));
  const committedAt = Number(await git(repo, ["log", "-1", "--format=%ct", head, "--"])) * 1000;
  return {
    forecast,
    mergedAt: Math.min(committedAt, Date.now()),
    urls: [origin],
    defaultBranch,
    isMergeOrLater,
    survivalAt: (later, paths) => survivalAt(repo, { before: forecast.commits.base, merge: head, later }, paths),
    hideSecrets: secretHider({ repo, targetBranch, configFile, runtime }, [forecast.commits.base, head]),
  };
}

function lineOf(followed: FollowedApplication): string {
  const { name, environment } = followed.expected;
  const state = [describeState(followed.progress), describePrediction(followed)].filter(Boolean).join(", ");
  const cause = wentWrong(followed.progress) ? describeTrouble(followed.progress) : "";
  return plain(`${name} (${environment}): ${[state, cause].filter(Boolean).join(". ")}`);
}

async function watch(
  merge: FollowedMerge,
  flags: FollowFlags,
  runtime: RuntimeSettings,
): Promise<FollowedApplication[]> {
  const deadline = Date.now() + flags.timeout * 1000;
  let followed = followedIn(merge.forecast);
  for (;;) {
    const said = new Set(followed.map(lineOf));
    followed = await observe(merge, followed, { runtime, watchSeconds: flags.watch ?? 0 });
    for (const line of followed.map(lineOf)) if (!said.has(line)) console.error(printable(line));
    const result = resultOfAll(followed);
    const isWatched = result === "healthy" && followed.some(({ progress }) => !progress.final);
    if ((result !== "running" && !isWatched) || Date.now() >= deadline) return followed;
    await sleep(Math.min(pauseMs(followed, deadline - flags.timeout * 1000), LONGEST_PAUSE_MS, deadline - Date.now()));
  }
}

function asText(forecast: Forecast, followed: FollowedApplication[]): string {
  const result = resultOfAll(followed);
  const titles = { healthy: "DEPLOYED", wrong: "FAILED", running: "TIMED OUT", unknown: "UNKNOWN" };
  const parts = [
    followed.length > 0 ? `${titles[result]}: ${plain(describeAll(followed))}` : "The change starts no sync.",
    followed.map((each) => `  ${lineOf(each)}`).join("\n"),
    checklistAfterMerge(followed)
      .flatMap(({ item, status }) => (status === "due" ? `Due now. ${plain(describeItem(item))}` : []))
      .join("\n"),
    forecast.incomplete
      ? "The change was not checked in full, so it may reach Applications that were not followed."
      : "",
    result === "wrong" ? [...revertCaveats(forecast).map(plain), ...wayBack(forecast, followed)].join("\n") : "",
  ];
  return printable(`${parts.filter(Boolean).join("\n\n")}\n`);
}

function asJson(forecast: Forecast, followed: FollowedApplication[]): string {
  const applications = followed.map((each) => {
    const { name, instance, environment } = each.expected;
    const { state, seconds, resource, message } = each.progress;
    return { name, instance, environment, state, seconds, resource, message, asPredicted: isAsPredicted(each) };
  });
  const { commits, incomplete } = forecast;
  return `${JSON.stringify({ schemaVersion: 1, commits, incomplete, applications }, null, 2)}\n`;
}

export async function followCommand(flags: FollowFlags): Promise<void> {
  const runtime = liveRuntimeFor("follow", flags);
  const merge = await openMerge(flags, runtime);
  const followed = await watch(merge, flags, runtime);
  process.stdout.write((flags.format === "json" ? asJson : asText)(merge.forecast, followed));
  // With nothing to follow, a gap in the plan may be the reason.
  const isUnseen = followed.length === 0 && merge.forecast.incomplete;
  const isHeldUp = followed.some(({ progress }) => progress.state === "held-up");
  process.exitCode = isUnseen ? EXIT_CODES.unknown : EXIT_CODES[isHeldUp ? "wrong" : resultOfAll(followed)];
}
