import { randomUUID } from "node:crypto";
import type { Handler, Job, Queue } from "../backend/backend.ts";
import { type Event, type Queued, queuedSchema, repositoryKey, reviewKey } from "../events.ts";
import { describeError, isRefusal } from "../http.ts";
import { matchesRepository } from "../policy.ts";
import type { Settings } from "../settings.ts";
import { commentJob } from "./comment.ts";
import type { Context } from "./context.ts";
import { reviewJob } from "./review.ts";
import { repositoryJob, sweepJob } from "./sweep.ts";

/** Each has workers of its own, so that a long plan or a sweep never holds up a command. */
export const lanes = ["reviews", "commands", "sweeps"] as const;
export type Lane = (typeof lanes)[number];

const RECHECK_MS = 3000;

/** Events with the same key are merged into one job. */
function route(event: Event, settings: Settings): [lane: Lane, key: string, delayMs?: number] {
  switch (event.type) {
    case "review":
      return ["reviews", reviewKey(event)];
    case "comment":
      return ["commands", `comment:${reviewKey(event)}`];
    case "commit":
      return ["commands", `commit:${repositoryKey(event.repository)}@${event.sha}`];
    case "recheck":
      return ["commands", `recheck:${reviewKey(event)}`, RECHECK_MS];
    case "repository":
      return ["sweeps", repositoryKey(event.repository), settings.SYNCPLAN_DEBOUNCE_SECONDS * 1000];
    case "sweep":
      return ["sweeps", "sweep"];
  }
}

export function submitter(queues: Record<Lane, Queue>, settings: Settings): Context["submit"] {
  return async (event) => {
    const only = settings.SYNCPLAN_REPOSITORIES;
    if (only && "repository" in event && !matchesRepository(event.repository.name, only)) return;
    const [lane, key, delayMs] = route(event, settings);
    const queued: Queued = { version: 1, id: randomUUID(), at: Date.now(), event };
    await queues[lane].add(key, JSON.stringify(queued), delayMs);
  };
}

export function handler(context: Context, lane: Lane): Handler {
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

async function dispatch(context: Context, job: Job): Promise<void> {
  const queued = job.messages.map((message) => queuedSchema.parse(JSON.parse(message)));
  const newest = queued.at(-1)?.event;
  switch (newest?.type) {
    case "review": {
      const events = queued.flatMap(({ event, ...rest }) => (event.type === "review" ? [{ ...rest, event }] : []));
      return reviewJob(context, job, newest, events);
    }
    case "recheck":
      return context.submit({ ...newest, type: "review" });
    case "repository":
      return repositoryJob(context, newest.repository);
    case "sweep":
      return sweepJob(context);
  }
  // Comments and commits are not merged: each has its own effect.
  for (const { event, at } of queued) {
    if (event.type === "comment") await commentJob(context, event, at);
    if (event.type !== "commit") continue;
    const subject = await context.tables.heads.get(`${repositoryKey(event.repository)}@${event.sha}`);
    if (subject?.type === "review") await context.submit({ ...subject, place: event.place, again: event.again });
  }
}
