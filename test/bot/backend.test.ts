import { afterEach, beforeEach, describe, expect, it } from "vitest";
import type { Backend, QueueJob } from "../../src/bot/backend/backend.ts";
import { localBackend } from "../../src/bot/backend/local.ts";
import { redisBackend } from "../../src/bot/backend/redis.ts";
import { reportStore } from "../../src/bot/backend/reports.ts";
import { lacks, RedisServer, remove, tempDir } from "./support/processes.ts";
import { patience } from "./support/world.ts";

for (const kind of ["local", "redis"]) {
  describe.skipIf(kind === "redis" && lacks("redis-server"))(`the ${kind} backend`, () => {
    let backend: Backend;
    let queue: ReturnType<Backend["queue"]>;
    let redis: RedisServer | undefined;
    let dir: string;
    const empty = () => expect.poll(() => queue.size(), patience).toBe(0);

    beforeEach(async () => {
      dir = tempDir();
      redis = kind === "redis" ? await new RedisServer().start() : undefined;
      backend = redis ? redisBackend(redis.url, () => {}) : localBackend(dir, () => {});
      queue = backend.queue("test");
    });

    afterEach(async () => {
      await queue.drain();
      await backend.close();
      await redis?.dispose();
      remove(dir);
    });

    it("merges a key's messages into one job", async () => {
      for (const message of ["a1", "b1", "a2"]) await queue.add(message[0], message);
      const runs: string[][] = [];
      queue.work(async ({ messages }) => void runs.push(messages), 4);
      await empty();
      expect(runs.sort()).toEqual([["a1", "a2"], ["b1"]]);
    });

    it("tells a running job of newer messages, and runs them after it, not beside it", async () => {
      const log: unknown[] = [];
      queue.work(async (job: QueueJob) => {
        log.push(job.messages);
        if (job.messages[0] !== "1") return;
        await queue.add("key", "2");
        await queue.add("key", "3");
        await job.hold();
        log.push(await job.newer(), "end");
      }, 4);
      await queue.add("key", "1");
      await empty();
      expect(log).toEqual([["1"], ["2", "3"], "end", ["2", "3"]]);
    });

    it("tries a failed job again with the same messages", async () => {
      const runs: unknown[] = [];
      queue.work(async ({ attempt, messages }) => {
        runs.push([attempt, ...messages]);
        if (attempt < 3) throw new Error("not yet");
      }, 1);
      await queue.add("key", "message");
      await empty();
      expect(runs).toEqual([1, 2, 3].map((attempt) => [attempt, "message"]));
    });

    it("holds a delayed job back until an urgent message joins it", async () => {
      const runs: string[][] = [];
      queue.work(async ({ messages }) => void runs.push(messages), 1);
      await queue.add("slow", "later", 3_600_000);
      await queue.add("quick", "now");
      await expect.poll(() => runs, patience).toEqual([["now"]]);
      await queue.add("slow", "urgent");
      await empty();
      expect(runs).toEqual([["now"], ["later", "urgent"]]);
    });

    it("stores values until they expire", async () => {
      const { store } = backend;
      await Promise.all([store.set("a*/1", "é", 60), store.set("ab/2", "other", 60), store.set("a*/3", "brief", 0.05)]);
      await expect.poll(() => store.get("a*/3"), patience).toBeUndefined();
      expect(await store.values("a*/")).toEqual(["é"]);
      await store.delete("a*/1");
      expect(await store.values("a*/")).toEqual([]);
    });

    it("keeps reports within their bound", async () => {
      const reports = reportStore(backend.store, 60, 80);
      for (const token of ["a", "b", "c"]) await reports.save(token, "<p>A report</p>");
      await reports.trim();
      const kept = await Promise.all(["a", "b", "c"].map((token) => reports.read(token)));
      expect(kept.flatMap((page) => page?.toString() ?? [])).toEqual(["<p>A report</p>"]);
    });

    it.runIf(kind === "redis")("goes on after Redis restarts", async () => {
      await queue.add("key", "before");
      await redis?.stop("SIGKILL");
      const runs: string[] = [];
      queue.work(async ({ messages }) => void runs.push(...messages), 1);
      await redis?.start();
      await queue.add("other", "after");
      await expect.poll(() => runs.toSorted(), patience).toEqual(["after", "before"]);
    });
  });
}
