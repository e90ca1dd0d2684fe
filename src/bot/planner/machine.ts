import { statfsSync } from "node:fs";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";

const LEAST_FREE_BYTES = 2 ** 20;
const WATCH_MS = 100;
const FOLDER = /^syncplan-planner-(\d+)-/;

/** A message that names the first of these folders whose disk is full. Folders that do not exist are skipped. */
export function findFullDisk(folders: Record<string, string>): string | undefined {
  for (const [name, folder] of Object.entries(folders)) {
    try {
      const { bavail, bsize, files, ffree } = statfsSync(folder);
      if (bavail * bsize < LEAST_FREE_BYTES || (files > 0 && ffree === 0)) return `The disk of ${name} is full.`;
    } catch {}
  }
  return undefined;
}

/**
 * Watches the disks during a plan. A full disk makes programs fail as if the change were broken, and may have room
 * again by the end. The returned function stops watching, and says if a disk was ever full.
 */
export function watchDisks(folders: Record<string, string>): () => string | undefined {
  let full = findFullDisk(folders);
  const timer = setInterval(() => {
    full ??= findFullDisk(folders);
  }, WATCH_MS);
  return () => {
    clearInterval(timer);
    return full ?? findFullDisk(folders);
  };
}

/** A temporary folder for one planning process. Whatever a killed plan leaves goes with it. */
export function makePlannerFolder(): Promise<string> {
  return mkdtemp(join(tmpdir(), `syncplan-planner-${process.pid}-`));
}

export async function removeFolder(folder: string): Promise<void> {
  if (!FOLDER.test(basename(folder))) return;
  // A later start tries again.
  await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Removes the folders that a killed service left. In a container, it may have had the same process id as we have. */
export async function removeAbandonedFolders(): Promise<void> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    const pid = Number(FOLDER.exec(name)?.[1]);
    if (pid && (pid === process.pid || !isRunning(pid))) await removeFolder(join(tmpdir(), name));
  }
}
