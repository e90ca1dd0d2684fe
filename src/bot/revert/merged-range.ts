import { git } from "../../io/git/git.ts";
import type { PullMerge } from "../core/forge.ts";
/**
 * Two commits whose difference is what a merge brought. Except in a stack that landed as one merge commit, they are the
 * target's tip before and after it.
 */
export interface MergedRange {
  before: string;
  after: string;
}

/** A merged pull request, in a repository that holds its head and the target's tip. */
export interface MergeFacts {
  head: string;
  tip: string;
  merge: PullMerge;
  /** Other pull requests that were merged into the same target. */
  others: { head: string; merge?: PullMerge }[];
}

/** How far back the target is searched for the copies of a pull request's commits. */
const MOST_COMMITS = 5000;

interface Commit {
  id: string;
  /** The parts of the commit that survive a rebase, by which its copy is recognised. */
  authorship: string;
}

async function log(repo: string, args: string[]): Promise<Commit[]> {
  const lines = (await git(repo, ["log", "--format=%H %at %ae %s", ...args, "--"])).split("\n").filter(Boolean);
  return lines.map((line) => ({ id: line.slice(0, line.indexOf(" ")), authorship: line.slice(line.indexOf(" ")) }));
}

/** The pull request's commits that `since` lacks, and the head of the pull request on which it was built, if that landed too. */
async function ownCommits(
  repo: string,
  { head, others }: MergeFacts,
  since: string,
): Promise<{ own: Commit[]; below?: string }> {
  const all = await log(repo, [`${since}..${head}`]);
  const below = all.find(({ id }) => id !== head && others.some((other) => other.head === id))?.id;
  return { below, own: await log(repo, ["--no-merges", `${since}..${head}`, ...(below ? [`^${below}`] : [])]) };
}

/** How many of these commits, from the first on, are copies of the originals. */
function leadingCopies(commits: Commit[], originals: Commit[]): number {
  const left = originals.map(({ authorship }) => authorship);
  const firstOther = commits.findIndex(({ authorship }) => {
    const index = left.indexOf(authorship);
    return index < 0 || !left.splice(index, 1).length;
  });
  return firstOther < 0 ? commits.length : firstOther;
}

/**
 * Finds where a rebased pull request landed: the last commit of the longest run of its commits' copies. Of equal runs
 * the earliest counts, since a later one is a cherry-pick.
 */
async function findRebased(repo: string, facts: MergeFacts): Promise<string> {
  const { head, tip } = facts;
  const { own } = await ownCommits(repo, facts, tip);
  const landed = await log(repo, ["--first-parent", `--max-count=${MOST_COMMITS}`, `${head}..${tip}`]);
  const runs = landed.map((_, index) => leadingCopies(landed.slice(index, index + own.length), own));
  const longest = Math.max(0, ...runs);
  return (longest > 0 && landed[runs.lastIndexOf(longest)]?.id) || head;
}

/** Finds what the merge brought, be it a merge commit, a squash, a rebase or a fast-forward, alone or in a stack. */
export async function mergedRange(repo: string, facts: MergeFacts): Promise<MergedRange> {
  const { head, merge, others } = facts;
  const commit = merge.mayBeRebased ? await findRebased(repo, facts) : merge.commit;
  if (commit === head && merge.base) {
    const forkPoint = await git(repo, ["merge-base", merge.base, head]);
    if (forkPoint !== head) return { before: forkPoint, after: commit };
  }
  // GitHub lands a stack with one merge commit for all of it.
  if (others.some((other) => other.merge?.commit === commit && other.head !== head)) {
    const { below } = await ownCommits(repo, facts, `${commit}^`);
    return { before: below ?? (await git(repo, ["merge-base", `${commit}^`, head])), after: head };
  }
  // After a merge commit, the target has the commits themselves and no copies.
  const { own } = await ownCommits(repo, facts, commit);
  const copies = leadingCopies(await log(repo, ["--first-parent", `--max-count=${own.length}`, commit]), own);
  return { before: await git(repo, ["rev-parse", `${commit}~${Math.max(copies, 1)}`]), after: commit };
}
