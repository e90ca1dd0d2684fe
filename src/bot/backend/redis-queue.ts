import { type Job as BullJob, Queue as BullQueue, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { ATTEMPTS, backoffMs, type JobHandler, type Queue } from "./backend.ts";

export const PREFIX = "syncplan:v1";
const LOCK_MS = 10_000;
const INBOX_SECONDS = 7 * 24 * 3600;

interface Options {
  name: string;
  redis: Redis;
  connect(): Redis;
  onError(error: Error): void;
}

/** BullMQ keeps one job for each key, and only the newest one's data. So the messages wait in a list beside it. */
export function redisQueue({ name, redis, connect, onError }: Options): Queue & { close(): Promise<void> } {
  // The checks that these options skip would keep a queue that is opened while Redis is down from ever recovering.
  const options = { prefix: PREFIX, skipVersionCheck: true, skipMetasUpdate: true, skipWaitingForReady: true };
  const queue = new BullQueue<string>(name, { ...options, connection: redis }).on("error", onError);
  const inbox = (key: string): string => `${PREFIX}:inbox:${name}:${key}`;
  let worker: Worker<string> | undefined;

  async function run(handler: JobHandler, job: BullJob<string>, token = ""): Promise<void> {
    const key = job.data;
    const messages = await redis.lrange(inbox(key), 0, -1);
    if (messages.length === 0) return;
    const attempt = job.attemptsMade + 1;
    const hold = async (): Promise<void> => {
      if (!(await job.extendLock(token, LOCK_MS))) throw new Error("another worker has taken this job");
    };
    try {
      await handler({ key, messages, attempt, hold, newer: () => redis.lrange(inbox(key), messages.length, -1) });
    } catch (error) {
      if (attempt < ATTEMPTS) throw error;
    }
    // Messages are removed by value, not by position, since a command may be sent twice after a reconnection.
    await Promise.all(messages.map((message) => redis.lrem(inbox(key), 1, message)));
  }

  return {
    async add(key, message, delay = 0) {
      await Promise.all([redis.rpush(inbox(key), message), redis.expire(inbox(key), INBOX_SECONDS)]);
      await queue.add(name, key, {
        delay,
        deduplication: { id: key, keepLastIfActive: true, replace: delay === 0 },
        attempts: ATTEMPTS,
        backoff: { type: "custom" },
        removeOnComplete: true,
        removeOnFail: true,
      });
    },
    work(handler, concurrency) {
      worker = new Worker<string>(name, (job, token) => run(handler, job, token), {
        prefix: PREFIX,
        connection: connect(),
        concurrency,
        lockDuration: LOCK_MS,
        stalledInterval: 2000,
        maxStalledCount: ATTEMPTS,
        runRetryDelay: 1000,
        settings: { backoffStrategy: backoffMs },
      }).on("error", onError);
    },
    size: () => queue.getJobCountByTypes("waiting", "delayed", "active"),
    drain: async () => worker?.close(),
    close: () => queue.close(),
  };
}
