import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

function findPackageRoot(folder: string): string {
  if (existsSync(join(folder, "package.json"))) return folder;
  if (dirname(folder) === folder) throw new Error("syncplan's package.json is missing. Install it again.");
  return findPackageRoot(dirname(folder));
}

const PACKAGE_ROOT = findPackageRoot(dirname(fileURLToPath(import.meta.url)));

/** A file or folder that ships in the package, such as `plugins`. It is found from the sources and from any bundle. */
export function assetPath(...parts: string[]): string {
  return join(PACKAGE_ROOT, ...parts);
}

/** `build.mjs` defines it. */
declare const SOURCES_HASH: string | undefined;

/** Changes with any change to the program. Run from its sources, each process counts as a build of its own. */
export const BUILD_ID: string =
  typeof SOURCES_HASH === "string" ? SOURCES_HASH : `${process.pid} ${performance.timeOrigin}`;
