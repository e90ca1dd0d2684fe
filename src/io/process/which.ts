import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

/** Each program of this name on `path`. Relative entries are skipped: they would mean the checkout. */
export function programsOnPath(name: string, path: string): string[] {
  const candidates = path.split(delimiter).flatMap((folder) => (isAbsolute(folder) ? join(folder, name) : []));
  return candidates.filter((file) => {
    try {
      accessSync(file, constants.X_OK);
      return statSync(file).isFile();
    } catch {
      return false;
    }
  });
}
