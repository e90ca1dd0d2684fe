import * as z from "zod";
import { ATTEMPTS, backoffMs, type JobHandler, type Queue } from "./backend.ts";
import type { Sql } from "./sql.ts";

const jobRow = z.object({ key: z.string(), due: z.number(), attempts: z.number() });
const messageRow = z.object({ id: z.number(), body: z.string() });
const LONGEST_PAUSE_MS = 10_000;
const OF_JOB = "WHERE queue = ? AND key = ?";

/** A job stays in its table while it runs, so one that a crash interrupts is simply due at the next start. */
export function localQueue(sql: Sql, name: string, onError: (error: unknown) => void): Queue {
  const running = new Map<string, Promise<void>>();
  let worker: { handler: JobHandler; concurrency: number } | undefined;
  let timer: NodeJS.Timeout | undefined;
  /** While the database takes no writes, as on a full disk, a job's own backoff cannot be stored. So all jobs pause. */
  let pause = { until: 0, failures: 0 };

  function pauseAfter(error: unknown): void {
    onError(error);
    pause = {
      until: Date.now() + Math.min(backoffMs(pause.failures + 1), LONGEST_PAUSE_MS),
      failures: pause.failures + 1,
    };
  }

  const messagesAfter = (key: string, id: number): z.infer<typeof messageRow>[] =>
    sql.all(messageRow, `SELECT id, body FROM messages ${OF_JOB} AND id > ? ORDER BY id`, name, key, id);
  const reschedule = (key: string, due: number, attempts: number): void =>
    sql.run(`UPDATE jobs SET due = ?, attempts = ? ${OF_JOB}`, due, attempts, name, key);

  async function run(handler: JobHandler, key: string, attempt: number): Promise<void> {
    const taken = messagesAfter(key, 0);
    const last = taken.at(-1)?.id ?? 0;
    const newer = async (): Promise<string[]> => messagesAfter(key, last).map(({ body }) => body);
    try {
      await handler({ key, attempt, messages: taken.map(({ body }) => body), newer, hold: async () => {} });
    } catch {
      if (attempt < ATTEMPTS) return reschedule(key, Date.now() + backoffMs(attempt), attempt);
    }
    sql.transaction(() => {
      sql.run(`DELETE FROM messages ${OF_JOB} AND id <= ?`, name, key, last);
      const [next] = sql.all(jobRow.pick({ due: true }), `SELECT due FROM messages ${OF_JOB} ORDER BY due`, name, key);
      if (next) reschedule(key, next.due, 0);
      else sql.run(`DELETE FROM jobs ${OF_JOB}`, name, key);
    });
  }

  function start(handler: JobHandler, key: string, attempt: number): void {
    const job = run(handler, key, attempt)
      .then(() => {
        pause.failures = 0;
      }, pauseAfter)
      .finally(() => {
        running.delete(key);
        setImmediate(startDue);
      });
    running.set(key, job);
  }

  /** Starts the jobs that are due, and returns the time at which the next one is due. */
  function startJobs(handler: JobHandler, concurrency: number): number | undefined {
    const next = "SELECT key, due, attempts FROM jobs WHERE queue = ? ORDER BY due LIMIT ?";
    for (const { key, due, attempts } of sql.all(jobRow, next, name, concurrency + 1)) {
      if (running.has(key) || running.size >= concurrency) continue;
      if (due > Date.now()) return due;
      start(handler, key, attempts + 1);
    }
    return undefined;
  }

  function startDue(): void {
    clearTimeout(timer);
    if (!worker || running.size >= worker.concurrency) return;
    let wake: number | undefined;
    try {
      wake = pause.until > Date.now() ? pause.until : startJobs(worker.handler, worker.concurrency);
    } catch (error) {
      pauseAfter(error);
      wake = pause.until;
    }
    if (wake !== undefined) timer = setTimeout(startDue, wake - Date.now());
  }

  return {
    async add(key, message, delayMs = 0) {
      const due = Date.now() + delayMs;
      sql.transaction(() => {
        sql.run("INSERT INTO messages (queue, key, due, body) VALUES (?, ?, ?, ?)", name, key, due, message);
        sql.run(
          "INSERT INTO jobs VALUES (?, ?, ?, 0) ON CONFLICT DO UPDATE SET due = min(due, excluded.due)",
          name,
          key,
          due,
        );
      });
      setImmediate(startDue);
    },
    work(handler, concurrency) {
      worker = { handler, concurrency };
      startDue();
    },
    size: async () =>
      sql.all(z.object({ n: z.number() }), "SELECT count(*) n FROM jobs WHERE queue = ?", name)[0]?.n ?? 0,
    async drain() {
      worker = undefined;
      clearTimeout(timer);
      await Promise.all(running.values());
    },
  };
}
