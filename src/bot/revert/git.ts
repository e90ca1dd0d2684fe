import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { IDENTITY, merge } from "../../io/git/checkout.ts";
import { GitError, git, tryGit } from "../../io/git/git.ts";
import { remoteOptions } from "../../io/git/mirror.ts";
import { withoutPassword } from "../../io/git/url.ts";
import type { Remote } from "../core/forge.ts";
import type { MergedRange } from "./merged-range.ts";

/** The tree of `after`, with the paths that `isReverted` picks as they were `before`. */
async function revertedTree(repo: string, range: MergedRange, isReverted: (path: string) => boolean): Promise<string> {
  const raw = await git(repo, ["diff-tree", "-r", "-z", "--no-renames", range.after, range.before]);
  // Each entry has the mode and the object of both sides, a letter, and then the path.
  const entries = [...raw.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)]
    .filter(([, , , path = ""]) => isReverted(path))
    .map(([, mode, object, path]) => `${mode} ${object}\t${path}\0`);
  const scratch = await mkdtemp(join(tmpdir(), "syncplan-revert-"));
  const env = { GIT_INDEX_FILE: join(scratch, "index") };
  try {
    await git(repo, ["read-tree", range.after], { env });
    await git(repo, ["update-index", "-z", "--index-info"], { env, input: entries.join("") });
    return await git(repo, ["write-tree"], { env });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export interface RevertRequest {
  range: MergedRange;
  /** The target's tip, on which the revert is made. */
  tip: string;
  message: string;
  /** By default, all that the merge changed. */
  paths?: string[];
}

export type RevertCommit = { commit: string } | { conflicts: string[] } | { isReverted: true };

/** Makes the revert in a bare repository, on no branch. The same request always gives the same commit. */
export async function commitRevert(repo: string, { range, tip, message, paths }: RevertRequest): Promise<RevertCommit> {
  const date = await git(repo, ["log", "-1", "--format=%cI", tip, "--"]);
  const env = { ...IDENTITY, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  const commitOn = (parent: string, tree: string): Promise<string> =>
    git(repo, ["commit-tree", "--no-gpg-sign", "-p", parent, `${tree}^{tree}`], { env, input: message });

  const undone = await commitOn(range.after, await revertedTree(repo, range, (path) => paths?.includes(path) ?? true));
  const { result, conflicts } = await merge({ path: repo, env }, tip, undone);
  if (conflicts.length > 0) return { conflicts };
  const { code } = await tryGit(repo, ["diff-tree", "--quiet", "-r", tip, result]);
  return code === 0 ? { isReverted: true } : { commit: await commitOn(tip, result) };
}

const REFUSED = /\b40[13]\b|denied|declined|not allowed|forbidden|protected|remote rejected|Authentication failed/i;

/** Creates the branch, and never moves one that exists. Resolves with the server's words if it refuses. */
export async function pushNewBranch(
  repo: string,
  remote: Remote,
  commit: string,
  branch: string,
): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  // With no expected value, `--force-with-lease` pushes only if the branch does not exist.
  const push = ["push", "--quiet", `--force-with-lease=${ref}:`, "--", withoutPassword(remote.url), `${commit}:${ref}`];
  try {
    await git(repo, push, remoteOptions(remote));
    return undefined;
  } catch (error) {
    const refusal = error instanceof GitError && error.message.split("\n").find((line) => REFUSED.test(line));
    if (!refusal) throw error;
    return withoutPassword(refusal.trim());
  }
}
