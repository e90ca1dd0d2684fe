import { tryGit } from "../../io/git/git.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo, once } from "../../util/memo.ts";
import { lineageOf } from "../../util/paths.ts";
import type { EventOf, Repository } from "../core/events.ts";
import { repositoryKey, reviewKey } from "../core/events.ts";
import type { Pull, RepositoryClient } from "../core/forge.ts";
import { checkoutTarget, fetchCommits } from "../planner/checkout.ts";
import type { PullReview } from "../review/present.ts";
import type { JobContext } from "./context.ts";
import { forgeOf } from "./context.ts";
import { mirrorsOf, reviewBetween } from "./plan-request.ts";

type MoveTest = (pull: Pull, base: string, tip: string) => Promise<"none" | "outdates" | "unknown">;

/** The paths that a change edits, and those that its Applications and their neighbours read. */
interface Extent {
  changes: string[];
  reads: string[];
  stageReads: string[];
}

function extentOf(review: PullReview | undefined): Extent | undefined {
  const { reads, stageReads = [], forecast } = review ?? {};
  return reads && forecast && { changes: forecast.paths.map(({ path }) => path), reads, stageReads };
}

function overlap(some: string[], others: string[]): boolean {
  const holds = (folders: string[], paths: string[]): boolean => {
    const known = new Set(folders);
    return paths.some((path) => known.has("") || lineageOf(path).some((folder) => known.has(folder)));
  };
  return holds(some, others) || holds(others, some);
}

/** `isHarmless`: it changed only documents and images, neither of which bears on another Application. */
async function extentOfMove(
  context: JobContext,
  subject: Parameters<typeof reviewBetween>[1],
  commits: { base: string; head: string },
): Promise<(Extent & { isHarmless: boolean }) | undefined> {
  const { client, pull } = subject;
  const repo = await fetchCommits(mirrorsOf(context), await client.remote(), {
    target: pull.target,
    commits: Object.values(commits),
  });
  // After a force push, a plan of the new tip against the old would miss what was dropped, so the move is unknown.
  if ((await tryGit(repo, ["merge-base", "--is-ancestor", commits.base, commits.head])).code !== 0) return undefined;
  const move = await reviewBetween(context, subject, commits);
  const extent = extentOf(move);
  return extent && { ...extent, isHarmless: move?.forecast?.onlyNewImages ?? false };
}

/**
 * Returns a test of whether a move of the target from `base` to `tip` outdates a pull request's review. Each move is
 * planned once, for all pull requests. Only "none" spares a pull request a new plan.
 */
export function moveTest(context: JobContext, repository: Repository, client: RepositoryClient): MoveTest {
  const moves = new Memo<ReturnType<typeof extentOfMove>>();
  return async (pull, base, tip) => {
    const own = extentOf(await context.tables.reviews.get(reviewKey({ repository, number: pull.number })));
    if (!own) return "unknown";
    // The move is planned on the target branch, so the pull request's own ref need not be fetched.
    const subject = { repository, client, pull: { ...pull, ref: `refs/heads/${pull.target}` } };
    const moved = await moves.get(keyOf(pull.target, base, tip), () =>
      extentOfMove(context, subject, { base, head: tip }).catch(() => undefined),
    );
    // Test both ways: the move or the pull request may newly read a file that the other edits, or both may edit one.
    if (moved && (restsOn(own, moved.changes) || overlap(moved.reads, own.changes))) return "outdates";
    return moved?.isHarmless ? "none" : "unknown";
  };
}

function restsOn(own: Extent, paths: string[]): boolean {
  return paths.length > 0 && overlap(paths, [...own.reads, ...own.stageReads, ...own.changes]);
}

/**
 * Sets the checks that a push outdates to pending. It does not wait for the debounce, so that none stays green
 * meanwhile.
 */
export async function movedJob(context: JobContext, { repository, branch }: EventOf<"moved">): Promise<void> {
  const { tables } = context;
  const mirror = once(async () => {
    const remote = await (await forgeOf(context, repository).open(repository)).remote();
    return checkoutTarget(mirrorsOf(context), remote, branch);
  });
  for (const number of await tables.openPulls.list(repositoryKey(repository))) {
    const key = reviewKey({ repository, number });
    const { base, target } = (await tables.states.get(key)) ?? {};
    const own = base && target === branch ? extentOf(await tables.reviews.get(key)) : undefined;
    if (!own || !base) continue;
    const { repo, tip } = await mirror();
    const { stdout } = await tryGit(repo, ["diff-tree", "-r", "-z", "--name-only", "--no-renames", base, tip]);
    if (restsOn(own, stdout.toString().split("\0").filter(Boolean)))
      await context.submit({ type: "review", repository, number, tip, isOutdated: true });
  }
}
