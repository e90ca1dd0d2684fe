import pRetry from "p-retry";
import { commitOf, GitError, git } from "../../io/git/git.ts";
import { fetchMirror, remoteOptions } from "../../io/git/mirror.ts";
import { withoutPassword } from "../../io/git/url.ts";
import type { Pull, Remote } from "../core/forge.ts";

export interface Mirrors {
  root: string;
  maxBytes: number;
}

/** Applications may follow any branch or tag of their own repository. */
const BRANCHES = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];

/** A mirror that holds the change, and the commit to compare it with. Throws `GitError`. */
export async function checkout(
  mirrors: Mirrors,
  remote: Remote,
  pull: Pull,
  signal: AbortSignal,
): Promise<{ repo: string; base: string }> {
  // A fetch is several requests, and Git repeats none of them.
  const fetch = (refspecs: string[]): Promise<string> =>
    pRetry(() => fetchMirror({ ...mirrors, ...remote, refspecs, signal }), { retries: 2, minTimeout: 50, signal });
  // As a pattern, a ref that is missing or lags is no error: the commit is then asked for by its id.
  const repo = await fetch(pull.ref.startsWith("refs/heads/") ? BRANCHES : [...BRANCHES, `+${pull.ref}*:${pull.ref}*`]);
  for (const commit of [pull.head, pull.base]) if (commit && !(await commitOf(repo, commit))) await fetch([commit]);
  const base = pull.base ?? (await commitOf(repo, `refs/heads/${pull.target}`));
  if (!base) throw new GitError(`the repository has no branch ${pull.target}`);
  return { repo, base };
}

/** Each branch's commit, by name. */
export async function branchTips(remote: Remote, folder: string): Promise<Map<string, string>> {
  const refs = await git(folder, ["ls-remote", "--heads", "--", withoutPassword(remote.url)], remoteOptions(remote));
  return new Map(
    [...refs.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, commit = "", name = ""]) => [name, commit]),
  );
}
