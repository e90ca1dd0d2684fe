/** Where the service keeps what must outlive it: on local disk, or in Redis. */
export interface Backend {
  store: Store;
  queue(name: string): Queue;
  /** Rejects when the backend takes no write: it is out of reach, or out of room. */
  ping(): Promise<void>;
  /** Calls back each time the backend comes back after being out of reach. */
  onRecovery(listener: () => void): void;
  close(): Promise<void>;
}

export interface Store {
  get(key: string): Promise<string | undefined>;
  set(key: string, value: string, seconds: number): Promise<void>;
  delete(key: string): Promise<void>;
  /** The values of the keys that start with `prefix`, in no order. */
  values(prefix: string): Promise<string[]>;
  /** A key can hold members instead of one value. Each lasts at least `seconds` from its write. */
  setMember(key: string, member: string, value: string, seconds: number): Promise<void>;
  deleteMember(key: string, member: string): Promise<void>;
  members(key: string): Promise<string[]>;
}

/** One job for each key, never run twice at once. A job takes all the messages that its key has gathered. */
export interface Queue {
  /** Resolves once the message is stored. A delay does not put off a job that is already waiting. */
  add(key: string, message: string, delayMs?: number): Promise<void>;
  /** A job that rejects runs again after `backoffMs`, with the same messages and any newer ones. */
  work(handler: JobHandler, concurrency: number): void;
  size(): Promise<number>;
  /** Starts no more jobs, and resolves when the running ones end. */
  drain(): Promise<void>;
}

export type JobHandler = (job: QueueJob) => Promise<void>;

export interface QueueJob {
  key: string;
  messages: string[];
  /** From 1. */
  attempt: number;
  /** The messages that have come since the job began. */
  newer(): Promise<string[]>;
  /** Rejects if the job has been given to another worker, as after a long stall. */
  hold(): Promise<void>;
}

/** What `ping` writes to. */
export const PROBE_KEY = "probe-v1";

/** With the backoff, these outlast GitHub's hourly rate limit. The sweep takes over from there. */
export const ATTEMPTS = 45;

export function backoffMs(attempt: number): number {
  return Math.min(250 * 2 ** attempt, 120_000);
}
