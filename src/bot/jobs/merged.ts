import type { Forecast } from "../../follow/forecast.ts";
import type { Repository } from "../core/events.ts";
import type { Pull, PullMerge, RepositoryClient } from "../core/forge.ts";
import { unlessRefused } from "../core/http.ts";
import { checkout } from "../planner/checkout.ts";
import type { MergedRange } from "../revert/merged-range.ts";
import { mergedRange } from "../revert/merged-range.ts";
import type { JobContext } from "./context.ts";
import { forgeOf } from "./context.ts";
import { forecastBetween, mirrorsOf } from "./plan-request.ts";

/** A pull request that has been merged, and the means to look into it. */
export interface MergedPull {
  repository: Repository;
  client: RepositoryClient;
  pull: Pull & { merge: PullMerge };
}

export async function openMerged(
  context: JobContext,
  repository: Repository,
  number: number,
): Promise<MergedPull | undefined> {
  const client = await forgeOf(context, repository).open(repository);
  const { merge, ...pull } = await client.pull(number);
  return merge && { repository, client, pull: { ...pull, merge } };
}

/** Fetches the merge. Resolves with the mirror, the target's tip and what the merge brought. */
export async function fetchMerged(
  context: JobContext,
  { client, pull }: MergedPull,
): Promise<{ repo: string; tip: string; range: MergedRange }> {
  const { repo, tip } = await checkout(mirrorsOf(context), await client.remote(), pull);
  const merged = (await unlessRefused(client.mergedPulls())) ?? [];
  const others = merged.filter(({ number, target }) => number !== pull.number && target === pull.target);
  return { repo, tip, range: await mergedRange(repo, { head: pull.head, tip, merge: pull.merge, others }) };
}

/** The commit that a merge put on its target, where the forge does not name it. */
export async function landedCommit(
  context: JobContext,
  repository: Repository,
  number: number,
): Promise<string | undefined> {
  const merged = await openMerged(context, repository, number);
  return merged && (await fetchMerged(context, merged)).range.after;
}

/** The forecast of the merge itself, for a pull request whose last review is gone or was of another commit. */
export async function forecastOfMerge(context: JobContext, merged: MergedPull): Promise<Forecast | undefined> {
  const { range } = await fetchMerged(context, merged);
  return forecastBetween(context, merged, { base: range.before, head: range.after });
}
