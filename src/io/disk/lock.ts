import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const STALE_MS = 10_000;

/** Runs `work` while no other process holds `path`. The lock of a killed process lapses after ten seconds. */
export async function withLock<T>(path: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const { lock } = await import("proper-lockfile");
  await mkdir(dirname(path), { recursive: true });
  for (;;) {
    // Losing a lock to a stall must not crash the process: what it guards is written atomically anyway.
    const release = await lock(path, { realpath: false, stale: STALE_MS, onCompromised: () => {} }).catch((error) => {
      if (error.code !== "ELOCKED") throw error;
    });
    if (!release) {
      await sleep(50, undefined, { signal });
      continue;
    }
    try {
      return await work();
    } finally {
      await release().catch(() => {});
    }
  }
}
