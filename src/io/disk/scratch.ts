import { existsSync, mkdtempSync, readlinkSync, realpathSync, rmSync } from "node:fs";
import { lstat, readdir, rm } from "node:fs/promises";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { keyOf } from "../../util/hash.ts";

/** A private folder that lasts for one piece of work. */
export interface Scratch {
  folder: string;
  /** Runs `cleanUp` when the work ends, however it ends. */
  defer(cleanUp: () => unknown): void;
}

const SCRATCH_PREFIX = "syncplan-load-";
const ABANDONED_MS = 6 * 3_600_000;

/**
 * Names this host and PID namespace. Containers may share a temporary folder, and a process id means nothing across
 * them.
 */
function processScope(): string {
  const namespace = existsSync("/proc/self/ns/pid") ? readlinkSync("/proc/self/ns/pid") : "";
  return keyOf(hostname(), namespace).slice(0, 6);
}

/** Its name says which process it belongs to. */
export function makeScratchFolder(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), `${SCRATCH_PREFIX}${processScope()}-${process.pid}-`)));
}

export async function withScratch<T>(work: (scratch: Scratch) => Promise<T>): Promise<T> {
  const folder = makeScratchFolder();
  const cleanUps: (() => unknown)[] = [];
  try {
    return await work({ folder, defer: (cleanUp) => cleanUps.push(cleanUp) });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Removes what killed processes left behind. Of a process that we cannot see, only the folder's age can tell. */
export async function removeAbandonedScratch(): Promise<void> {
  for (const name of (await readdir(tmpdir())).filter((entry) => entry.startsWith(SCRATCH_PREFIX))) {
    const path = join(tmpdir(), name);
    const stats = await lstat(path).catch(() => undefined);
    if (!stats || stats.uid !== process.getuid?.()) continue;
    const [scope, pid] = name.slice(SCRATCH_PREFIX.length).split("-");
    const isAbandoned = scope === processScope() ? !isRunning(Number(pid)) : Date.now() - stats.mtimeMs > ABANDONED_MS;
    if (isAbandoned) await rm(path, { recursive: true, force: true });
  }
}
