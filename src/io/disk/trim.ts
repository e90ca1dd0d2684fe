import { lstat, readdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";

const MINUTE = 60_000;
const MARK = ".trimmed";

async function sizeOf(path: string): Promise<number> {
  const info = await lstat(path).catch(() => undefined);
  if (!info?.isDirectory()) return info?.size ?? 0;
  let total = 0;
  for (const name of await readdir(path).catch(() => [])) total += await sizeOf(join(path, name));
  return total;
}

/**
 * Removes a folder's least recently used entries until it fits, at most once in ten minutes. An entry that was used in
 * the last `graceMinutes` stays, since a running plan may be reading it.
 */
export async function trim(folder: string, maxBytes: number, graceMinutes = 30): Promise<void> {
  const mark = await stat(join(folder, MARK)).catch(() => undefined);
  if (mark && Date.now() - mark.mtimeMs < 10 * MINUTE) return;
  const names = await readdir(folder).catch(() => []);
  if (!names.length) return;
  await writeFile(join(folder, MARK), "");
  const entries = [];
  for (const name of names.filter((name) => name !== MARK)) {
    const path = join(folder, name);
    const info = await lstat(path).catch(() => undefined);
    if (info) entries.push({ path, used: info.mtimeMs, size: info.isDirectory() ? await sizeOf(path) : info.size });
  }
  let kept = 0;
  for (const { path, used, size } of entries.sort((a, b) => b.used - a.used)) {
    kept += size;
    if (kept > maxBytes && Date.now() - used >= graceMinutes * MINUTE) await rm(path, { recursive: true, force: true });
  }
}
