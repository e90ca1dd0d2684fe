import { statfsSync } from "node:fs";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";

const LEAST_FREE_BYTES = 2 ** 20;
const WATCH_MS = 100;
const FOLDER = /^syncplan-planner-(\d+)-/;

/** A sentence on the first of these folders whose disk is full. One that does not exist yet is not. */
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
 * A program that cannot write fails in ways that look like a broken change, and space may be back by the time it has.
 * So the disks are watched throughout. The returned function stops that, and says if one was ever full.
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

/** Removes the folders of a service that was killed. In a container, that one had our own process id. */
export async function removeAbandonedFolders(): Promise<void> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    const pid = Number(FOLDER.exec(name)?.[1]);
    if (pid && (pid === process.pid || !isRunning(pid))) await removeFolder(join(tmpdir(), name));
  }
}
