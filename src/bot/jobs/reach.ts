import { tryGit } from "../../io/git/git.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo } from "../../util/memo.ts";
import { lineageOf } from "../../util/paths.ts";
import type { Repository } from "../core/events.ts";
import { reviewKey } from "../core/events.ts";
import type { Pull, RepositoryClient } from "../core/forge.ts";
import { fetchCommits } from "../planner/checkout.ts";
import type { PullReview } from "../review/present.ts";
import type { JobContext } from "./context.ts";
import { mirrorsOf, reviewBetween } from "./plan-request.ts";

type ReachTest = (pull: Pull, base: string, tip: string) => Promise<boolean>;

/** The paths that a change edits, and those that its Applications and their neighbours read. */
interface Extent {
  changes: string[];
  reads: string[];
}

function extentOf(review: PullReview | undefined): Extent | undefined {
  const { reads, forecast } = review ?? {};
  return reads && forecast && { changes: forecast.paths.map(({ path }) => path), reads };
}

function overlap(some: string[], others: string[]): boolean {
  const holds = (folders: string[], paths: string[]): boolean => {
    const known = new Set(folders);
    return paths.some((path) => known.has("") || lineageOf(path).some((folder) => known.has(folder)));
  };
  return holds(some, others) || holds(others, some);
}

/** Defined if the target's move changed only documents and images, neither of which bears on another Application. */
async function harmlessMove(
  context: JobContext,
  subject: Parameters<typeof reviewBetween>[1],
  commits: { base: string; head: string },
): Promise<Extent | undefined> {
  const { client, pull } = subject;
  const repo = await fetchCommits(mirrorsOf(context), await client.remote(), {
    target: pull.target,
    commits: Object.values(commits),
  });
  // After a force push, the two tips differ by more than a plan of one against the other shows.
  if ((await tryGit(repo, ["merge-base", "--is-ancestor", commits.base, commits.head])).code !== 0) return undefined;
  const move = await reviewBetween(context, subject, commits);
  return move?.forecast?.onlyNewImages ? extentOf(move) : undefined;
}

/**
 * Returns a test of whether a pull request's review stays the same when its target moves from `base` to `tip`. Each
 * move is looked into once, for all the pull requests. When in doubt it says no, and the pull request is planned again.
 */
export function reachTest(context: JobContext, repository: Repository, client: RepositoryClient): ReachTest {
  const moves = new Memo<Promise<Extent | undefined>>();
  return async (pull, base, tip) => {
    const own = extentOf(await context.tables.reviews.get(reviewKey({ repository, number: pull.number })));
    if (!own) return false;
    // The fetch needs the target alone.
    const subject = { repository, client, pull: { ...pull, ref: `refs/heads/${pull.target}` } };
    const moved = await moves.get(keyOf(pull.target, base, tip), () =>
      harmlessMove(context, subject, { base, head: tip }).catch(() => undefined),
    );
    // Either may have started to read a file that the other edits, or they may conflict in one.
    return !!moved && !overlap(moved.changes, [...own.reads, ...own.changes]) && !overlap(moved.reads, own.changes);
  };
}
