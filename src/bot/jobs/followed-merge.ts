import { ancestryTest } from "../../follow/ancestry.ts";
import type { Forecast } from "../../follow/forecast.ts";
import { withoutLiveAccess } from "../../follow/live-access.ts";
import type { FollowedMerge } from "../../follow/observe.ts";
import { survivalAt } from "../../follow/survival.ts";
import { unique } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo, once } from "../../util/memo.ts";
import { fetchCommits } from "../planner/checkout.ts";
import type { JobContext } from "./context.ts";
import { forgeOf } from "./context.ts";
import type { FollowRecord } from "./follow-record.ts";
import { fetchMerged, openMerged } from "./merged.ts";
import { mirrorsOf, planRequest } from "./plan-request.ts";
/** A merge to follow, backed by the service's mirror and planner. Nothing is fetched until it is needed. */
export function followedMerge(context: JobContext, follow: FollowRecord, forecast: Forecast): FollowedMerge {
  const { repository, number, commit, mergedAt } = follow;
  const target = forecast.targetBranch;
  const remote = once(async () => (await forgeOf(context, repository).open(repository)).remote());
  const mirrors = new Memo<Promise<string>>();
  const mirrorWith = (revision: string): Promise<string> =>
    mirrors.get(revision, async () =>
      fetchCommits(mirrorsOf(context), await remote(), { target, commits: [commit, revision] }),
    );
  const before = once(async () => {
    const merged = follow.before ? undefined : await openMerged(context, repository, number);
    follow.before ??= merged ? (await fetchMerged(context, merged)).range.before : forecast.commits.base;
    return follow.before;
  });
  const isMergeOrLater = ancestryTest(commit, follow.revisions, mirrorWith);
  return {
    forecast,
    mergedAt,
    urls: [repository.cloneUrl, ...repository.otherUrls],
    defaultBranch: repository.defaultBranch,
    isMergeOrLater,
    async survivalAt(later, paths) {
      if (later === commit) return "holds";
      follow.survivals ??= {};
      const key = keyOf(later, paths);
      follow.survivals[key] ??= await survivalAt(
        await mirrorWith(later),
        { before: await before(), merge: commit, later },
        paths,
      );
      return follow.survivals[key];
    },
    async hideSecrets(names, revisions, texts) {
      const commits = [forecast.commits.base, commit];
      for (const revision of revisions) if (await isMergeOrLater(revision)) commits.push(revision);
      const pull = { number, open: false, head: commit, ref: `refs/heads/${target}`, target, fork: false };
      const fromGit = { ...context, runtime: withoutLiveAccess(context.runtime) };
      const request = planRequest(fromGit, repository, pull, await remote());
      return context.planner.hideSecrets({ ...request, messages: { names, commits: unique(commits), texts } });
    },
  };
}
