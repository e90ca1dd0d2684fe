import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "../backend/backend.ts";
import { type EventOf, type Queued, repositoryKey } from "../events.ts";
import type { Pull, RepositoryClient } from "../forge.ts";
import { describeError, isRefusal, unlessRefused } from "../http.ts";
import { upsertComment } from "../review/comment.ts";
import type { Review } from "../review/present.ts";
import { type Context, forgeOf, type Session } from "./context.ts";
import { produceReview } from "./produce.ts";
import { advance, digestOf } from "./state.ts";
import { cancelStale, showStatus } from "./statuses.ts";

type Subject = EventOf<"review">;

/** Brings a pull request's comment and status in line with its head. Any step can be repeated, or cut short. */
export async function reviewJob(
  context: Context,
  job: Job,
  subject: Subject,
  events: Queued<Subject>[],
): Promise<void> {
  const session = await begin(context, job, subject, events);
  const { state, pull } = session;
  await cancelStale(session);
  if (!pull.open) return context.tables.reviews.delete(job.key);

  let review = state.due ? undefined : await context.tables.reviews.get(job.key);
  if (!review) {
    // Where the forge will take no status from us, the comment is all that the reviewer gets.
    if (state.due === "visibly") await unlessRefused(showStatus(session, { state: "pending", title: "Planning" }));
    review = await unlessSuperseded(session, job, (signal) => produceReview(context, session, signal));
    if (!review) return context.submit({ type: "review", repository: subject.repository, number: subject.number });
    await job.hold();
    await context.tables.reviews.set(job.key, review);
    const since = (id: string): number => state.shown?.blockers[id] ?? Date.now();
    state.shown = { commit: pull.head, blockers: Object.fromEntries(review.blockers.map((id) => [id, since(id)])) };
    Object.assign(state, { due: undefined, tries: 0, settled: false });
    await session.save();
    context.metrics.reviews.inc({ forge: subject.repository.forge, state: review.status.state });
    context.log.info({ job: job.key, commit: pull.head, state: review.status.state }, "reviewed");
  }
  await publish(context, session, review, job.attempt);
}

async function begin(context: Context, job: Job, subject: Subject, events: Queued<Subject>[]): Promise<Session> {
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
  await tables.heads.set(`${repositoryKey(repository)}@${pull.head}`, { type: "review", repository, number, group });
  await save();

  // The event is late, or else the forge's API is.
  const told = events.findLast(({ event }) => event.head)?.event.head;
  if (told && told !== pull.head) await context.submit({ type: "recheck", repository, number });
  const announced = events.flatMap(({ event: { place } }) => (place?.sha === pull.head ? [place] : []));
  return { subject, client, pull, state, announced, save };
}

async function pullOf(client: RepositoryClient, { number, group }: Subject): Promise<Pull> {
  // Only someone with write access can queue a pull request, so a fork needs no further leave.
  return group ? { ...group, number, open: true, fork: false } : client.pull(number);
}

/** Stops the work when the pull request moves on, and never returns a result that is out of date. */
async function unlessSuperseded<T>(
  session: Session,
  job: Job,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T | undefined> {
  const { client, subject, pull } = session;
  const moved = (now: Pull): boolean => !now.open || now.head !== pull.head || now.target !== pull.target;
  const [superseded, finished] = [new AbortController(), new AbortController()];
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
    session.pull = now;
    return result;
  } catch (error) {
    if (superseded.signal.aborted) return undefined;
    throw error;
  } finally {
    finished.abort();
  }
}

/** After this many attempts, a comment that cannot be posted no longer holds the status back. */
const PATIENCE = 4;

async function publish(context: Context, session: Session, review: Review, attempt: number): Promise<void> {
  let failure: unknown;
  try {
    if (!session.subject.group) await showComment(session, review);
  } catch (error) {
    if (isRefusal(error)) context.log.warn({ error: describeError(error) }, "the forge refused the comment");
    else if (attempt < PATIENCE) throw error;
    else failure = error;
  }
  await showStatus(session, review.status);
  if (failure) throw failure;
  session.state.settled = true;
  await session.save();
}

async function showComment({ client, state, pull, save }: Session, review: Review): Promise<void> {
  const digest = digestOf(review.comment, state);
  if (state.comment.digest === digest) return;
  // The comment may change even if the request seems to fail.
  state.comment.digest = undefined;
  await save();
  const posting = { number: pull.number, body: review.comment, id: state.comment.id, create: review.worthComment };
  state.comment = { digest, id: await upsertComment(client.comments, { ...posting, subject: "review" }) };
  await save();
}
