import { tryGit } from "../../io/git/git.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo } from "../../util/memo.ts";
import { lineageOf } from "../../util/paths.ts";
import type { Repository } from "../core/events.ts";
import { reviewKey } from "../core/events.ts";
import type { Pull, RepositoryClient } from "../core/forge.ts";
import { fetchCommits } from "../planner/checkout.ts";
import type { JobContext } from "./context.ts";
import { forecastBetween, mirrorsOf } from "./plan-request.ts";

type ReachTest = (pull: Pull, base: string, tip: string) => Promise<boolean>;

/** The paths that the target's move changed, if no Application reads them and they declare none. */
async function inertPaths(
  context: JobContext,
  subject: Parameters<typeof forecastBetween>[1],
  commits: { base: string; head: string },
): Promise<string[] | undefined> {
  const { client, pull } = subject;
  const repo = await fetchCommits(mirrorsOf(context), await client.remote(), {
    target: pull.target,
    commits: Object.values(commits),
  });
  // After a force push, the two tips differ by more than a plan of one against the other shows.
  if ((await tryGit(repo, ["merge-base", "--is-ancestor", commits.base, commits.head])).code !== 0) return undefined;
  const move = await forecastBetween(context, subject, commits);
  const isInert = move && !move.incomplete && move.applications.length === 0 && move.paths.every(({ inert }) => inert);
  return isInert ? move.paths.map(({ path }) => path) : undefined;
}

/**
 * Returns a test of whether a pull request's review stays the same when its target moves from `base` to `tip`. Each
 * move is looked into once, for all the pull requests. When in doubt it says no, and the pull request is planned again.
 */
export function reachTest(context: JobContext, repository: Repository, client: RepositoryClient): ReachTest {
  const moves = new Memo<Promise<string[] | undefined>>();
  return async (pull, base, tip) => {
    const review = await context.tables.reviews.get(reviewKey({ repository, number: pull.number }));
    if (!review?.reads || !review.forecast) return false;
    // The fetch needs the target alone.
    const subject = { repository, client, pull: { ...pull, ref: `refs/heads/${pull.target}` } };
    const moved = await moves.get(keyOf(pull.target, base, tip), () =>
      inertPaths(context, subject, { base, head: tip }).catch(() => undefined),
    );
    // The pull request may start to read a file that nothing reads yet, or conflict in one.
    const reach = [...review.reads, ...review.forecast.paths.map(({ path }) => path)];
    const overlaps = (a: string, b: string): boolean => lineageOf(a).includes(b) || lineageOf(b).includes(a);
    return moved?.every((path) => !reach.some((other) => other === "" || overlaps(path, other))) ?? false;
  };
}
