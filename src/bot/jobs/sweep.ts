import { hasLiveAccess } from "../../follow/live-access.ts";
import { liveFactsOf } from "../../load/live/facts.ts";
import { withArgoCds } from "../../load/live/live.ts";
import { uniqueBy } from "../../util/group.ts";
import { once } from "../../util/memo.ts";
import type { Repository } from "../core/events.ts";
import { repositoryKey, reviewKey } from "../core/events.ts";
import { describeError, statusOf } from "../core/http.ts";
import { branchTips } from "../planner/checkout.ts";
import type { JobContext } from "./context.ts";
import { forgeOf } from "./context.ts";
import { askForName } from "./renames.ts";
import { checkTokenExpiry } from "./rights.ts";
import { moveTest } from "./target-move.ts";

/** A poll of Argo CD that is this late has been lost, as when its job ran out of attempts. */
const OVERDUE_MS = 60_000;

/** No forge sends a missed webhook again, so every repository is looked at from time to time. */
export async function sweepJob(context: JobContext): Promise<void> {
  await context.reports.trim();
  for (const { repository, number, nextAt } of await context.tables.follows.all()) {
    if (Date.now() > nextAt + OVERDUE_MS) await context.submit({ type: "follow", repository, number });
  }
  const stored = uniqueBy(await context.tables.repositories.all(), repositoryKey);
  const listed: Repository[] = [];
  for (const forge of context.forges) {
    await checkTokenExpiry(context, forge);
    try {
      listed.push(...(await forge.repositories()));
    } catch (error) {
      context.log.warn({ forge: forge.name, error: describeError(error) }, "could not list the repositories");
    }
  }
  const seen = new Set(listed.map(repositoryKey));
  const repositories = [...listed];
  for (const repository of listed) await context.submit({ type: "repository", repository });
  for (const record of stored.filter((one) => !seen.has(repositoryKey(one)))) {
    // No webhook tells of a rename, and the policy goes by the name.
    const repository = (await askForName(context, [record]).catch(() => undefined)) ?? record;
    repositories.push(repository);
    await context.submit({ type: "repository", repository });
  }
  if (hasLiveAccess(context.runtime)) await replanForLiveFacts(context, repositories);
}

/** Plans again the pull requests whose live state has changed. It asks each Argo CD once, and no forge. */
async function replanForLiveFacts({ tables, runtime, submit }: JobContext, repositories: Repository[]): Promise<void> {
  const overview = once(() => withArgoCds({ runtime }, async ({ known }) => known));
  for (const repository of repositories) {
    for (const number of await tables.openPulls.list(repositoryKey(repository))) {
      const facts = (await tables.reviews.get(reviewKey({ repository, number })))?.liveFacts;
      const known = facts ? await overview() : [];
      // An Argo CD that is out of reach has not changed, for all that we know.
      if (!facts || known.length < runtime.live.servers.length) continue;
      if (liveFactsOf(known, facts, runtime.live.stuckSeconds * 1000).digest !== facts.digest)
        await submit({ type: "review", repository, number, again: "quietly" });
    }
  }
}

/** Finds the open pull requests whose review is missing or out of date, as after a push to their target. */
export async function repositoryJob(context: JobContext, repository: Repository, isSweep: boolean): Promise<void> {
  try {
    await submitStaleReviews(context, repository, isSweep);
  } catch (error) {
    if (statusOf(error) !== 404) throw error;
    await context.tables.repositories.delete(repositoryKey(repository));
  }
}

async function submitStaleReviews(context: JobContext, repository: Repository, isSweep: boolean): Promise<void> {
  const { tables, settings, submit } = context;
  const forge = forgeOf(context, repository);
  const client = await forge.open(repository);
  const pulls = await client.openPulls();
  const open = new Set(pulls.map(({ number }) => number));
  for (const number of await tables.openPulls.list(repositoryKey(repository))) {
    if (open.has(number)) continue;
    await submit({ type: "review", repository, number });
    await tables.openPulls.delete(repositoryKey(repository), String(number));
  }
  if (pulls.length === 0) return;
  const effectOfMove = moveTest(context, repository, client);
  const [listed] = await Promise.allSettled([branchTips(await client.remote(), settings.dataDir)]);
  const tips = listed.status === "fulfilled" ? listed.value : undefined;

  for (const pull of pulls) {
    const { number, head, target } = pull;
    // The event carries the tip, so that the job notices if a plan that is under way is against an earlier one.
    const event = { type: "review" as const, repository, number, tip: tips?.get(target) };
    const state = await tables.states.get(reviewKey(event));
    const isCurrent = state?.settled && state.open && state.head === head && state.target === target;
    const targetMoved = tips !== undefined && state?.base !== undefined && event.tip !== state.base;
    const effect =
      targetMoved && isCurrent && event.tip && state.base ? await effectOfMove(pull, state.base, event.tip) : undefined;
    if (effect === "none") await submit({ ...event, equivalentTip: state?.base });
    else if (effect === "outdates") await submit({ ...event, isOutdated: true });
    else if (state?.retry || (targetMoved && !event.tip)) await submit({ ...event, again: "quietly" });
    else if (targetMoved || !isCurrent || (isSweep && forge.movesStatusTargets)) await submit(event);
  }
  // Without the tips, a green check may stand for a target that has moved. So the job fails, and is tried again.
  if (listed.status === "rejected") throw listed.reason;
  for (const event of client.mergeGroups(listed.value)) await submit(event);
}
