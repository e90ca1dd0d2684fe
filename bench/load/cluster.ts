import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SmallDisk } from "../../test/bot/support/disk.ts";
import { RedisServer, Service } from "../../test/bot/support/processes.ts";

/** One `serve` with the local queue, or one `serve --no-worker`, two workers and Redis. Either plans two at once. */
export class Cluster {
  readonly redis?: RedisServer;
  readonly server: Service;
  readonly workers: Service[];
  /** The processes' own data and temporary folders, each on a disk that can be filled. */
  readonly disks = { data: new SmallDisk(256), temporary: new SmallDisk(768) };
  kills = 0;
  #startedAt = 0;
  #restarts: Promise<unknown> = Promise.resolve();

  constructor(mode: string, env: Record<string, string>) {
    if (mode !== "local" && mode !== "redis") throw new Error(`The queue is local or redis, not ${mode}.`);
    this.redis = mode === "redis" ? new RedisServer() : undefined;
    this.server = new Service(
      { ...env, SYNCPLAN_PLAN_CONCURRENCY: "2" },
      this.redis ? ["serve", "--no-worker"] : ["serve"],
    );
    this.workers = this.redis
      ? [1, 2].map(() => new Service({ ...env, SYNCPLAN_PLAN_CONCURRENCY: "1" }, ["worker"]))
      : [this.server];
  }

  get services() {
    return [...new Set([this.server, ...this.workers])];
  }

  async start() {
    await this.redis?.start();
    for (const [index, service] of this.services.entries()) {
      const folders = {
        SYNCPLAN_DATA_DIR: join(this.disks.data.path, String(index)),
        TMPDIR: this.disks.temporary.path,
      };
      Object.assign(service.env, folders);
      if (this.redis) service.env.REDIS_URL = this.redis.url;
      await service.start();
    }
    this.#startedAt = performance.now();
    return this;
  }

  /** Whether the process that answers is in its first three seconds, and still compiling its code. */
  get isCold() {
    return performance.now() - this.#startedAt < 3000;
  }

  killWorker() {
    const worker = this.workers[this.kills++ % this.workers.length];
    this.#restarts = this.#restarts.then(async () => {
      await worker.stop("SIGKILL");
      if (worker === this.server) this.#startedAt = Number.POSITIVE_INFINITY;
      await worker.start();
      if (worker === this.server) this.#startedAt = performance.now();
    });
    return this.#restarts;
  }

  /** After any restart that is under way: a service that starts on a full disk stops, and says why. */
  fillDisk(name: keyof Cluster["disks"]) {
    this.#restarts = this.#restarts.then(async () => {
      this.disks[name].fill();
      await sleep(3000);
      this.disks[name].free();
    });
    return this.#restarts;
  }

  async restartRedis() {
    await this.redis?.stop("SIGKILL");
    await this.redis?.start();
  }

  async busy() {
    return (await this.server.metric('syncplan_queue_jobs{queue="reviews"}')) !== 0;
  }

  /** Resident memory of the process that answers webhooks, and of all the processes with their planners. */
  memory() {
    const pids = this.services.map(({ child }) => child?.pid);
    const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" })
      .trim()
      .split("\n")
      .map((line) => line.trim().split(/\s+/).map(Number));
    const total = (keep: (row: number[]) => boolean) =>
      Math.round(rows.filter(keep).reduce((sum, row) => sum + row[2], 0) / 1024);
    return `server ${total(([pid]) => pid === pids[0])}, all ${total(([pid, parent]) => pids.includes(pid) || pids.includes(parent))}`;
  }

  async dispose() {
    for (const each of [...this.services, this.redis]) await each?.dispose();
    for (const disk of Object.values(this.disks)) disk.dispose();
  }
}
