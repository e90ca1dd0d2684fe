import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import pLimit from "p-limit";
import { RepoServer } from "./repo-server.ts";
import type { Subject } from "./subject.ts";

const beside = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export async function seconds(work: () => unknown) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export interface Measurement {
  seconds: number;
  /** These two are of syncplan's own process. */
  processorSeconds: number;
  megabytes: number;
  renderers: number;
  /** The report's first line. */
  headline: string;
}

export function describeMachine(): string {
  const load = loadavg()[0]?.toFixed(1);
  return `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}, load average ${load}`;
}

export const time = (seconds: number): string => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;

/** Of an even number, the higher of the two in the middle. */
export function middle<T>(items: T[], sizeOf: (item: T) => number): T {
  const item = items.toSorted((a, b) => sizeOf(a) - sizeOf(b))[Math.floor(items.length / 2)];
  if (item === undefined) throw new Error("nothing was measured");
  return item;
}

/** The middle one of three runs. */
export async function median(run: () => Promise<Measurement>): Promise<Measurement> {
  return middle([await run(), await run(), await run()], ({ seconds }) => seconds);
}

export const emptyCache = (scratch: string): string => mkdtempSync(join(scratch, "cache-"));

/** Lends a folder, and removes it. */
export async function withScratch<T>(work: (scratch: string) => Promise<T>): Promise<T> {
  const scratch = mkdtempSync(join(tmpdir(), "syncplan-bench-"));
  try {
    return await work(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

export interface Run {
  variables?: Record<string, string>;
  /** The built checkout of syncplan to run. By default, this one. */
  build?: string;
}

/** The whole command: start-up, plan, checks and the Markdown report. It is offline, so it asks no registry. */
export async function measureSyncplan(
  { path, commits }: { path: string; commits: { base: string } },
  head: string,
  cache: string,
  { variables, build = beside("../..") }: Run = {},
): Promise<Measurement> {
  const node = ["--import", beside("observe.js"), resolve(build, "dist/cli/main.js")];
  const plan = ["plan", "--offline", "--format", "markdown", "--base", commits.base, "--head", head];
  const { stdout, stdio, durationMs } = await execa(process.execPath, [...node, ...plan], {
    cwd: path,
    env: { SYNCPLAN_CACHE_DIR: cache, ...variables },
    stdio: ["ignore", "pipe", "inherit", "pipe"],
    reject: false,
  });
  if (!stdout) throw new Error("syncplan printed no plan");
  const observed: Omit<Measurement, "seconds" | "headline"> = JSON.parse(stdio[3]);
  return { ...observed, seconds: durationMs / 1000, headline: stdout.split("\n")[0] ?? "" };
}

/** Repo-server, already running and with the repository cloned, renders every Application at both commits. */
export async function measureBaseline({ path, applications, commits }: Subject) {
  const server = await RepoServer.start(mkdtempSync(join(dirname(path), "server-")));
  try {
    if (applications[0]) await server.render(applications[0], path, commits.base);
    const limit = pLimit(availableParallelism() + 1);
    const taken = await seconds(async () => {
      for (const commit of [commits.base, commits.all])
        await limit.map(applications, async (application) => void (await server.render(application, path, commit)));
    });
    return { seconds: taken, megabytes: server.peakMegabytes() };
  } finally {
    server.stop();
  }
}
