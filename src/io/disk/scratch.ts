import { mkdtempSync, rmSync } from "node:fs";
import { lstat, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A private folder that lasts for one piece of work. */
export interface Scratch {
  folder: string;
  /** Runs `cleanUp` when the work ends, however it ends. */
  defer(cleanUp: () => unknown): void;
}

export const SCRATCH_PREFIX = "syncplan-load-";
const ABANDONED_MS = 6 * 3_600_000;

export async function withScratch<T>(work: (scratch: Scratch) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), SCRATCH_PREFIX));
  const cleanUps: (() => unknown)[] = [];
  try {
    return await work({ folder, defer: (cleanUp) => cleanUps.push(cleanUp) });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A service that is killed in mid-plan leaves its folder behind. */
export async function removeAbandonedScratch(): Promise<void> {
  for (const name of (await readdir(tmpdir())).filter((entry) => entry.startsWith(SCRATCH_PREFIX))) {
    const path = join(tmpdir(), name);
    const { uid, mtimeMs } = await lstat(path);
    if (uid === process.getuid?.() && Date.now() - mtimeMs > ABANDONED_MS)
      await rm(path, { recursive: true, force: true });
  }
}
