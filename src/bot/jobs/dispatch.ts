import { randomUUID } from "node:crypto";
import type { JobHandler, Queue, QueueJob } from "../backend/backend.ts";
import { type BotEvent, commitKey, type Queued, repositoryKey, reviewKey } from "../core/events.ts";
import { describeError, isRefusal } from "../core/http.ts";
import { matchesRepository } from "../core/names.ts";
import type { ServiceSettings } from "../settings/settings.ts";
import { commentJob } from "./comment.ts";
import type { JobContext } from "./context.ts";
import { followJob } from "./follow.ts";
import { readQueued } from "./migrations.ts";
import { underCurrentName } from "./renames.ts";
import { revertJob } from "./revert.ts";
import { reviewJob } from "./review.ts";
import { repositoryJob, sweepJob } from "./sweep.ts";
import { movedJob } from "./target-move.ts";

/** Each has workers of its own, so that a long plan or a sweep never holds up a command. */
export const lanes = ["reviews", "commands", "sweeps", "follows"] as const;
export type Lane = (typeof lanes)[number];

const RECHECK_MS = 3000;

/** Events with the same key are merged into one job. */
function route(event: BotEvent, settings: ServiceSettings): [lane: Lane, key: string, delayMs?: number] {
  switch (event.type) {
    case "review":
      return ["reviews", reviewKey(event)];
    case "comment":
      return ["commands", `comment:${reviewKey(event)}`];
    case "commit":
      return ["commands", `commit:${commitKey(event.repository, event.sha)}`];
    case "recheck":
      return ["commands", `recheck:${reviewKey(event)}`, RECHECK_MS];
    case "repository":
      return ["sweeps", repositoryKey(event.repository), settings.SYNCPLAN_DEBOUNCE_SECONDS * 1000];
    case "moved":
      return ["sweeps", `moved:${repositoryKey(event.repository)}:${event.branch}`];
    case "sweep":
      return ["sweeps", "sweep"];
    case "follow":
      return ["follows", reviewKey(event)];
    case "revert":
      return ["reviews", `revert:${reviewKey(event)}`];
  }
}

export function submitter(queues: Record<Lane, Queue>, settings: ServiceSettings): JobContext["submit"] {
  return async function submit(event: BotEvent, pauseMs?: number, at = Date.now()): Promise<void> {
    const only = settings.SYNCPLAN_REPOSITORIES;
    if (only && "repository" in event && !matchesRepository(event.repository.name, only)) return;
    const [lane, key, delayMs] = route(event, settings);
    const queued: Queued = { version: 2, id: randomUUID(), at, event };
    await queues[lane].add(key, JSON.stringify(queued), pauseMs ?? delayMs);
    if (event.type === "repository" && event.pushedBranch)
      await submit({ type: "moved", repository: event.repository, branch: event.pushedBranch });
  };
}

export function handler(context: JobContext, lane: Lane): JobHandler {
  return async (job) => {
    try {
      await dispatch(context, job);
      context.metrics.jobs.inc({ queue: lane, result: "done" });
    } catch (error) {
      const result = isRefusal(error) ? "refused" : "failed";
      context.metrics.jobs.inc({ queue: lane, result });
      context.log.warn({ job: job.key, attempt: job.attempt, error: describeError(error) }, `job ${result}`);
      if (result === "failed") throw error;
    }
  };
}

/** All of a job's events are of one repository. */
async function withCurrentName(context: JobContext, queued: Queued[]): Promise<Queued[]> {
  const newest = queued.at(-1)?.event;
  if (!newest || !("repository" in newest)) return queued;
  const repository = await underCurrentName(context, newest.repository);
  return queued.map((one) => ("repository" in one.event ? { ...one, event: { ...one.event, repository } } : one));
}

async function dispatch(context: JobContext, job: QueueJob): Promise<void> {
  const stored = job.messages.map(readQueued);
  // An earlier release queued these under another key. Queue them anew, so that a pull request has one job at a time.
  if (stored.some(({ event }) => route(event, context.settings)[1] !== job.key)) {
    for (const { event, at } of stored) await context.submit(event, undefined, at);
    return;
  }
  const queued = await withCurrentName(context, stored);
  const newest = queued.at(-1)?.event;
  switch (newest?.type) {
    case "review": {
      const events = queued.flatMap(({ event, ...rest }) => (event.type === "review" ? [{ ...rest, event }] : []));
      return reviewJob(context, job, newest, events);
    }
    case "recheck":
      return context.submit({ ...newest, type: "review" });
    case "repository": {
      const isSweep = queued.some(({ event }) => event.type === "repository" && !event.pushedBranch);
      return repositoryJob(context, newest.repository, isSweep);
    }
    case "moved":
      return movedJob(context, newest);
    case "sweep":
      return sweepJob(context);
    case "follow":
      return followJob(context, job, newest);
  }
  // Commands and commits are not merged: each has its own effect.
  for (const { event, at } of queued) {
    if (event.type === "comment") await commentJob(context, event, at);
    if (event.type === "revert") await revertJob(context, event);
    if (event.type !== "commit") continue;
    const subject = await context.tables.heads.get(commitKey(event.repository, event.sha));
    if (subject?.type === "review")
      await context.submit({ ...subject, statusTarget: event.statusTarget, again: event.again });
  }
}
