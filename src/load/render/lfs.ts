import type { Snapshot } from "../../io/git/snapshot.ts";

const POINTER = "version https://git-lfs.github.com/spec/";
const MAX_POINTER_BYTES = 1024;
/** What a renderer parses. A picture in LFS fails no render. */
const PARSED = /\.(tgz|ya?ml|json|jsonnet|libsonnet)$/;

/** The first file at or under these paths that Git holds only as a Git LFS pointer. */
export async function lfsPointerIn(paths: string[], files: Snapshot): Promise<string | undefined> {
  for (const path of paths.flatMap((one) => files.files(one))) {
    const isCandidate = PARSED.test(path) && (files.stat(path)?.size ?? 0) < MAX_POINTER_BYTES;
    if (isCandidate && (await files.text(path)).startsWith(POINTER)) return path;
  }
  return undefined;
}
