import type { Forecast } from "../../follow/forecast.ts";
import { isFollowed } from "../../follow/forecast.ts";
import { hasLiveAccess } from "../../follow/live-access.ts";
import { deploymentTable, failureComment, recoveryComment, reminders } from "../../follow/markdown.ts";
import { followedIn, observe, pauseMs } from "../../follow/observe.ts";
import type { FollowedApplication, SyncProgress } from "../../follow/progress.ts";
import { hasResult, isAsPredicted, wentWrong } from "../../follow/progress.ts";
import { describeAll, resultOfAll } from "../../follow/words.ts";
import { keyOf } from "../../util/hash.ts";
import type { QueueJob } from "../backend/backend.ts";
import { DAY } from "../backend/table.ts";
import type { EventOf } from "../core/events.ts";
import { reviewKey } from "../core/events.ts";
import type { CommitStatus, RepositoryClient } from "../core/forge.ts";
import { DEPLOY_STATUS_NAME } from "../core/forge.ts";
import { unlessRefused } from "../core/http.ts";
import { upsertComment } from "../review/comment.ts";
import { statusTitle } from "../review/present.ts";
import type { JobContext, ReviewRun } from "./context.ts";
import { forgeOf } from "./context.ts";
import type { FollowRecord } from "./follow-record.ts";
import { followedMerge } from "./followed-merge.ts";
import { forecastOfMerge, landedCommit, openMerged } from "./merged.ts";

const REVERT_HINT = "Comment `/syncplan revert` to have the revert opened as a pull request, or do it by hand.";

const STATUS_STATES = { running: "pending", healthy: "success", wrong: "failure", unknown: "cancelled" } as const;

/** Keeps the last review of a pull request that has just been merged, and starts to follow it. */
export async function startFollowing(context: JobContext, { subject, pull, state }: ReviewRun): Promise<void> {
  const { tables, runtime } = context;
  const { repository, number } = subject;
  const key = reviewKey(subject);
  if (!pull.merge || !hasLiveAccess(runtime) || state.followed) return;
  const review = state.shown?.commit === pull.head ? await tables.reviews.get(key) : undefined;
  const mergedAt = Math.min(Date.parse(pull.merge.at ?? "") || Date.now(), Date.now());
  // An event about a pull request that was merged long ago, such as an edit of its title, starts nothing.
  if (Date.now() - mergedAt > DAY * 1000) return;
  await tables.follows.set(key, {
    repository,
    number,
    commit: pull.merge.commit,
    mayBeRebased: pull.merge.mayBeRebased,
    mergedAt,
    forecast: review?.forecast,
    comment: { id: state.comment.id, review: review?.worthComment ? review.comment : "" },
    progress: [],
    revisions: {},
    posted: {},
    nextAt: Date.now(),
  });
  await context.submit({ type: "follow", repository, number });
  state.followed = true;
}

async function look(context: JobContext, follow: FollowRecord, forecast: Forecast): Promise<FollowedApplication[]> {
  const { settings, runtime } = context;
  const options = { runtime, watchSeconds: settings.SYNCPLAN_WATCH_SECONDS };
  const followed = await observe(
    followedMerge(context, follow, forecast),
    followedIn(forecast, follow.progress),
    options,
  );
  if (Date.now() - follow.mergedAt < settings.SYNCPLAN_FOLLOW_DAYS * DAY * 1000) return followed;
  return followed.map((each) => ({ ...each, progress: { ...each.progress, final: true } }));
}

/** Each Application counts once, when Argo CD is first seen to end its sync. */
function countPredictions({ metrics }: JobContext, followed: FollowedApplication[], earlier: SyncProgress[]): void {
  for (const [index, each] of followed.entries()) {
    const before = earlier[index];
    const isRight = hasResult(each.progress) && !(before && hasResult(before)) ? isAsPredicted(each) : undefined;
    if (isRight !== undefined) metrics.predictions.inc({ result: isRight ? "held" : "missed" });
  }
}

function deployStatus(followed: FollowedApplication[]): CommitStatus {
  const state = STATUS_STATES[resultOfAll(followed)];
  // Not every forge lets a pending status change its text.
  const title = state === "pending" ? "Waiting for Argo CD" : statusTitle(describeAll(followed));
  return { name: DEPLOY_STATUS_NAME, state, title };
}

/** Posts only what differs from last time, so a poll that finds nothing new costs no request to the forge. */
async function publish(
  context: JobContext,
  follow: FollowRecord,
  forecast: Forecast,
  save: () => Promise<void>,
): Promise<void> {
  const { repository, number, commit, comment } = follow;
  const followed = followedIn(forecast, follow.progress);
  const post = async <T>(part: string, content: T, send: (client: RepositoryClient) => Promise<unknown>) => {
    if (follow.posted[part] === keyOf(content)) return;
    await unlessRefused(send(await forgeOf(context, repository).open(repository)));
    follow.posted[part] = keyOf(content);
    await save();
  };

  const body = [deploymentTable(followed, commit), comment.review].join("\n\n");
  await post("table", body, async ({ comments }) => {
    comment.id = await upsertComment(comments, { number, subject: "review", body, id: comment.id, create: true });
  });
  const needsHelp = followed.some(({ progress }) => wentWrong(progress) && !progress.replaced);
  if (needsHelp || follow.posted.failure) {
    const hint = context.settings.SYNCPLAN_REVERTS ? REVERT_HINT : undefined;
    const body = needsHelp ? failureComment(forecast, followed, hint) : recoveryComment(followed);
    await post("failure", body, ({ comments }) =>
      upsertComment(comments, { number, subject: "deploy", body, create: true }),
    );
  }
  for (const { key, body } of reminders(followed))
    await post(`due-${key}`, body, ({ comments }) =>
      upsertComment(comments, { number, subject: `due-${key}`, body, create: true }),
    );
  const status = deployStatus(followed);
  const { targetBranch: target } = forecast;
  const onTarget = {
    number,
    open: false,
    head: commit,
    ref: `refs/heads/${target}`,
    target,
    branch: target,
    fork: false,
  };
  await post("status", status, (client) => client.setStatus(onTarget, { sha: commit }, status, {}));
}

/** Polls Argo CD once for a merged pull request, and queues the next poll until every Application is final. */
export async function followJob(context: JobContext, job: QueueJob, event: EventOf<"follow">): Promise<void> {
  const { follows } = context.tables;
  const key = reviewKey(event);
  const follow = await follows.get(key);
  if (!follow) return;
  follow.repository = event.repository;
  const save = async (): Promise<void> => {
    await job.hold();
    await follows.set(key, follow);
  };
  if (follow.mayBeRebased) {
    follow.commit = (await landedCommit(context, event.repository, event.number)) ?? follow.commit;
    follow.mayBeRebased = false;
  }
  if (!follow.forecast) {
    const merged = await openMerged(context, event.repository, event.number);
    follow.forecast = merged && (await forecastOfMerge(context, merged));
  }
  const { forecast, progress: earlier } = follow;
  if (!forecast?.applications.some(isFollowed)) {
    context.log.info({ job: key, commit: follow.commit }, "nothing to follow");
    return follows.delete(key);
  }

  const followed = await look(context, follow, forecast);
  const pause = pauseMs(followed, follow.mergedAt);
  follow.progress = followed.map(({ progress }) => progress);
  follow.nextAt = Date.now() + pause;
  await save();
  countPredictions(context, followed, earlier);
  await publish(context, follow, forecast, save);
  if (follow.progress.some(({ final }) => !final)) return context.submit(event, pause);
  context.log.info({ job: key, commit: follow.commit, result: resultOfAll(followed) }, "followed");
  await follows.delete(key);
}
