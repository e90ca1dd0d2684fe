import { setTimeout as sleep } from "node:timers/promises";
import type { QueueJob } from "../backend/backend.ts";
import { commitKey, type EventOf, type Queued, repositoryKey, reviewKey } from "../core/events.ts";
import type { Pull, RepositoryClient } from "../core/forge.ts";
import { describeError, isRefusal, unlessRefused } from "../core/http.ts";
import { upsertComment } from "../review/comment.ts";
import type { Acceptance } from "../review/gate.ts";
import { setRiskLabel } from "../review/label.ts";
import type { PullReview } from "../review/present.ts";
import { showSuggestions } from "../review/suggestions.ts";
import { forgeOf, type JobContext, type ReviewRun } from "./context.ts";
import { startFollowing } from "./follow.ts";
import { produceFixes, produceReview } from "./produce.ts";
import { showWorstStatus, withdrawVerdict } from "./shared-head.ts";
import { advance, digestOf } from "./state.ts";
import { cancelStale, showStatus } from "./statuses.ts";

type Subject = EventOf<"review">;

/** Brings a pull request's comment and status in line with its head. Any step can be repeated, or cut short. */
export async function reviewJob(
  context: JobContext,
  job: QueueJob,
  subject: Subject,
  events: Queued<Subject>[],
): Promise<void> {
  const run = await begin(context, job, subject, events);
  const { state, pull } = run;
  await cancelStale(run, (commit) => withdrawVerdict(context, run, commit));
  if (!pull.open) return close(context, run);

  let review = state.due ? undefined : await context.tables.reviews.get(job.key);
  if (!review) {
    // A refusal of the status is ignored, so that the reviewer still gets the comment. A retry shows "pending" even for
    // a quiet plan, since it may take long and the old status is out of date.
    if (state.due === "visibly" || job.attempt > 1)
      await unlessRefused(showStatus(run, { state: "pending", title: "Planning" }));
    review = await unlessSuperseded(run, job, (signal) => produceReview(context, run, signal));
    if (!review) return context.submit({ type: "review", repository: subject.repository, number: subject.number });
    await job.hold();
    await context.tables.reviews.set(job.key, review);
    await forgetDeletedComment(run);
    const since = (id: string): number => state.shown?.blockers[id] ?? Date.now();
    state.shown = {
      version: 2,
      commit: pull.head,
      blockers: Object.fromEntries(review.blockers.map((id) => [id, since(id)])),
    };
    Object.assign(state, { due: undefined, tries: 0, settled: false });
    await run.save();
    context.metrics.reviews.inc({ forge: subject.repository.forge, state: review.status.state });
    context.log.info({ job: job.key, commit: pull.head, state: review.status.state }, "reviewed");
  }
  await publish(context, run, review);
  if (!subject.group) await offerFixes(context, run, job, review);
}

/** Proves and posts the fixes. It runs after the verdict is posted, so that nobody waits for it. */
async function offerFixes(context: JobContext, run: ReviewRun, job: QueueJob, first: PullReview): Promise<void> {
  const { client, state, pull } = run;
  let review = first;
  if (first.awaitsFixes) {
    const proved = await unlessSuperseded(
      run,
      job,
      async (signal) => (await produceFixes(context, run, first, signal)) ?? first,
    );
    if (!proved) return;
    review = { ...proved, awaitsFixes: false };
    await job.hold();
    await context.tables.reviews.set(job.key, review);
    await publish(context, run, review);
  }
  const { suggestions = [] } = review;
  if (!client.suggestions || !(suggestions.length || state.suggested?.length)) return;
  state.suggested ??= [];
  await unlessRefused(showSuggestions(client.suggestions, pull, suggestions, state.suggested, run.save));
}

async function close(context: JobContext, run: ReviewRun): Promise<void> {
  const { subject, pull } = run;
  await startFollowing(context, run);
  await run.save();
  await context.tables.reviews.delete(reviewKey(subject));
  await context.tables.openPulls.delete(repositoryKey(subject.repository), String(pull.number));
}

/** An unchanged review is not posted again, so each plan looks whether someone has deleted its comment. */
async function forgetDeletedComment({ client, state, pull }: ReviewRun): Promise<void> {
  if (state.shown?.commit !== pull.head || state.comment.id === undefined) return;
  const comments = await unlessRefused(client.comments.list(pull.number));
  if (comments?.every(({ id }) => id !== state.comment.id)) state.comment = {};
}

/** One line for each new acceptance, for an audit. */
async function logAcceptances({ tables, log }: JobContext, subject: Subject, added: Acceptance[]): Promise<void> {
  const review = added.length > 0 ? await tables.reviews.get(reviewKey(subject)) : undefined;
  const { forge, name: repository } = subject.repository;
  for (const { by, reason, commit, blockers: ids, exclusions } of added) {
    const blockers = ids.map((id) => review?.blockerDetails?.find((each) => each.id === id) ?? { id });
    log.info({ forge, repository, pull: subject.number, commit, by, reason, blockers, exclusions }, "accepted");
  }
}

async function begin(
  context: JobContext,
  job: QueueJob,
  subject: Subject,
  events: Queued<Subject>[],
): Promise<ReviewRun> {
  const { tables } = context;
  const { repository, number, group } = subject;
  await tables.repositories.set(repositoryKey(repository), repository);
  const client = await forgeOf(context, repository).open(repository);
  const pull = await pullOf(client, subject);
  const previous = await tables.states.get(job.key);
  const state = advance(previous, pull, events, Date.now());
  const save = async (): Promise<void> => {
    await job.hold();
    await tables.states.set(job.key, state);
  };
  await tables.heads.set(commitKey(repository, pull.head), { type: "review", repository, number, group });
  if (pull.open && !group) await tables.openPulls.set(repositoryKey(repository), String(number), number);
  await save();
  await logAcceptances(context, subject, state.acceptances.slice(previous?.acceptances.length ?? 0));

  // If the event names another head than the API does, the event is old or the API lags. So ask again shortly.
  const eventHead = events.findLast(({ event }) => event.head)?.event.head;
  if (eventHead && eventHead !== pull.head) await context.submit({ type: "recheck", repository, number });
  const announced = events.flatMap(({ event: { statusTarget } }) =>
    statusTarget?.sha === pull.head ? [statusTarget] : [],
  );
  return { subject, client, pull, state, announced, save, attempt: job.attempt };
}

async function pullOf(client: RepositoryClient, { number, group }: Subject): Promise<Pull> {
  // Only someone with write access can queue a pull request, so a fork needs no further approval.
  return group ? { ...group, number, open: true, fork: false } : client.pull(number);
}

/** Stops the work when the pull request moves on, and never returns a result that is out of date. */
async function unlessSuperseded<T>(
  run: ReviewRun,
  job: QueueJob,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  const { client, subject, pull } = run;
  const moved = (now: Pull): boolean => !now.open || now.head !== pull.head || now.target !== pull.target;
  const superseded = new AbortController();
  const finished = new AbortController();
  const watch = async (): Promise<void> => {
    for (let seen = 0; ; ) {
      await sleep(500, undefined, { signal: finished.signal });
      const { length } = await job.newer();
      if (length > seen && moved(await pullOf(client, subject))) return superseded.abort();
      seen = length;
    }
  };
  // If watching fails, the work merely runs to its end.
  watch().catch(() => {});

  try {
    const result = await work(superseded.signal);
    const now = await pullOf(client, subject);
    if (moved(now)) return undefined;
    run.pull = now;
    return result;
  } catch (error) {
    if (superseded.signal.aborted) return undefined;
    throw error;
  } finally {
    finished.abort();
  }
}

/** After this many attempts, a label or a comment that cannot be posted no longer holds the status back. */
const COMMENT_ATTEMPTS = 4;

async function publish(context: JobContext, run: ReviewRun, review: PullReview): Promise<void> {
  let failure: unknown;
  // Set the label before the status. A robot that merges on both must never see an earlier commit's label.
  for (const [what, show] of run.subject.group ? [] : Object.entries({ label: showLabel, comment: showComment })) {
    try {
      await show(run, review);
    } catch (error) {
      if (isRefusal(error)) context.log.warn({ error: describeError(error) }, `the forge refused the ${what}`);
      else if (run.attempt < COMMENT_ATTEMPTS) throw error;
      else failure = error;
    }
  }
  await showWorstStatus(context, run, review.status);
  if (failure) throw failure;
  run.state.settled = true;
  await run.save();
}

async function showLabel({ client, state, pull, save }: ReviewRun, { riskLabel }: PullReview): Promise<void> {
  const digest = `${riskLabel}@${pull.head}`;
  if (riskLabel ? state.label?.digest === digest : !state.label) return;
  state.label = {};
  await save();
  await setRiskLabel(client.labels, pull.number, riskLabel);
  state.label = riskLabel && { digest };
  await save();
}

async function showComment({ client, state, pull, save }: ReviewRun, review: PullReview): Promise<void> {
  const digest = digestOf(review.comment, state);
  if (state.comment.digest === digest) return;
  // Forget the old digest first: the comment may change even if the request seems to fail.
  state.comment.digest = undefined;
  await save();
  const posting = { number: pull.number, body: review.comment, id: state.comment.id, create: review.worthComment };
  state.comment = { digest, id: await upsertComment(client.comments, { ...posting, subject: "review" }) };
  await save();
}
