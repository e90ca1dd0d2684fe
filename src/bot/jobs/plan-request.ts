import { join } from "node:path";
import type { Forecast } from "../../follow/forecast.ts";
import { withoutLiveAccess } from "../../follow/live-access.ts";
import { withForge } from "../../io/settings/settings.ts";
import type { Repository } from "../core/events.ts";
import type { Pull, Remote, RepositoryClient } from "../core/forge.ts";
import type { Mirrors } from "../planner/checkout.ts";
import type { PlanRequest } from "../planner/process.ts";
import type { PullReview } from "../review/present.ts";
import { policyFor } from "../settings/policy.ts";
import type { JobContext } from "./context.ts";
import { forgeOf } from "./context.ts";

const MEGABYTE = 2 ** 20;

export function mirrorsOf({ settings, runtime }: JobContext): Mirrors {
  return {
    root: join(settings.dataDir, "mirrors"),
    maxBytes: settings.SYNCPLAN_MIRRORS_MB * MEGABYTE,
    maxFetchBytes: settings.SYNCPLAN_MAX_FETCH_MB * MEGABYTE,
    holdsEveryRef: runtime.offline,
  };
}

export function planRequest(
  context: JobContext,
  repository: Repository,
  pull: Pull,
  remote: Remote,
): Omit<PlanRequest, "presentation"> {
  return {
    mirrors: mirrorsOf(context),
    remote,
    pull,
    policy: policyFor(context.policy, repository.name),
    request: {
      head: pull.head,
      url: remote.url,
      otherUrls: repository.otherUrls,
      targetBranch: pull.target,
      defaultBranch: repository.defaultBranch,
      runtime: withForge(context.runtime, remote.url, remote.credential),
    },
  };
}

/**
 * Plans two commits of the target's history from Git alone: Argo CD may have synced them already. Resolves with
 * nothing if they cannot be planned, and rejects if trying again may help.
 */
export async function reviewBetween(
  context: JobContext,
  { repository, client, pull }: { repository: Repository; client: RepositoryClient; pull: Pull },
  commits: { base: string; head: string },
): Promise<PullReview | undefined> {
  const fromGit = { ...context, runtime: withoutLiveAccess(context.runtime) };
  const request = planRequest(fromGit, repository, { ...pull, ...commits, below: undefined }, await client.remote());
  const { commentLimit } = forgeOf(context, repository);
  const presentation = { acceptances: [], commit: commits.head, commands: false, commentLimit };
  const planned = await context.planner.run({ ...request, presentation }, new AbortController().signal);
  if (planned.result === "unfetched" || planned.result === "machine-fault") throw new Error(planned.error);
  return planned.result === "reviewed" ? planned.review : undefined;
}

export async function forecastBetween(...args: Parameters<typeof reviewBetween>): Promise<Forecast | undefined> {
  return (await reviewBetween(...args))?.forecast;
}
