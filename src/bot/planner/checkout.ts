import pRetry from "p-retry";
import { commitOf, GitError, git } from "../../io/git/git.ts";
import { fetchMirror, remoteOptions } from "../../io/git/mirror.ts";
import { withoutPassword } from "../../io/git/url.ts";
import { keyOf } from "../../util/hash.ts";
import type { Pull, Remote } from "../core/forge.ts";

export interface Mirrors {
  root: string;
  maxBytes: number;
  /** The most that one fetch may bring. */
  maxFetchBytes: number;
  /** With no downloads, a plan cannot fetch a branch or a tag that an Application follows. So the mirror has them all. */
  holdsEveryRef: boolean;
}

const EVERY_REF = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"];

/** Where the mirror keeps a target branch. Under `refs/heads`, a later plan would take a stale copy for the branch. */
function targetRef(branch: string): string {
  return `refs/targets/${keyOf(branch)}`;
}

function fetchRefs(mirrors: Mirrors, remote: Remote, refspecs: string[], signal?: AbortSignal): Promise<string> {
  const { holdsEveryRef, ...limits } = mirrors;
  const request = { ...limits, ...remote, scope: holdsEveryRef ? undefined : "targets", refspecs, signal };
  // A fetch is several requests, and Git repeats none of them.
  const shouldRetry = ({ error }: { error: Error }): boolean => error instanceof GitError;
  return pRetry(() => fetchMirror(request), { retries: 2, minTimeout: 50, signal, shouldRetry });
}

/** A mirror that holds the target branch, these commits and, where the forge has it, `ref`. Throws `GitError`. */
export async function fetchCommits(
  mirrors: Mirrors,
  remote: Remote,
  { target, ref, commits }: { target: string; ref?: string; commits: string[] },
  signal?: AbortSignal,
): Promise<string> {
  const refspecs = [
    `+refs/heads/${target}:${targetRef(target)}`,
    ...(mirrors.holdsEveryRef ? EVERY_REF : []),
    // With `*`, Git takes a missing ref for no error. A commit that is then still missing is fetched by its id.
    ...(ref && !ref.startsWith("refs/heads/") ? [`+${ref}*:${ref}*`] : []),
  ];
  const repo = await fetchRefs(mirrors, remote, refspecs, signal);
  for (const commit of commits) if (!(await commitOf(repo, commit))) await fetchRefs(mirrors, remote, [commit], signal);
  return repo;
}

/** A mirror that holds the change, the commit to compare it with, and the target's tip. Throws `GitError`. */
export async function checkout(
  mirrors: Mirrors,
  remote: Remote,
  { target, ref, head, base }: Pull,
  signal?: AbortSignal,
): Promise<{ repo: string; base: string; tip: string }> {
  const repo = await fetchCommits(mirrors, remote, { target, ref, commits: base ? [head, base] : [head] }, signal);
  const tip = (await commitOf(repo, targetRef(target))) ?? base;
  if (!tip) throw new GitError(`the repository has no branch ${target}`);
  return { repo, base: base ?? tip, tip };
}

/** A mirror that holds a target branch, and that branch's tip. Throws `GitError`. */
export async function checkoutTarget(
  mirrors: Mirrors,
  remote: Remote,
  target: string,
): Promise<{ repo: string; tip: string }> {
  const repo = await fetchCommits(mirrors, remote, { target, commits: [] });
  return { repo, tip: await git(repo, ["rev-parse", "--verify", targetRef(target)]) };
}

/** Each branch's commit, by name. */
export async function branchTips(remote: Remote, folder: string): Promise<Map<string, string>> {
  const refs = await git(folder, ["ls-remote", "--heads", "--", withoutPassword(remote.url)], remoteOptions(remote));
  return new Map(
    [...refs.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, commit = "", name = ""]) => [name, commit]),
  );
}
