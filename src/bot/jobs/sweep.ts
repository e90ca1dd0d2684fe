import { type Repository, repositoryKey, reviewKey } from "../events.ts";
import type { RepositoryClient } from "../forge.ts";
import { describeError, statusOf, unlessRefused } from "../http.ts";
import { branchTips } from "../review/checkout.ts";
import { type Context, forgeOf } from "./context.ts";

/** Neither forge sends a missed webhook again, so every repository is looked at from time to time. */
export async function sweepJob(context: Context): Promise<void> {
  await context.reports.trim();
  const repositories = new Map((await context.tables.repositories.all()).map((each) => [repositoryKey(each), each]));
  for (const forge of context.forges) {
    try {
      for (const each of await forge.repositories()) repositories.set(repositoryKey(each), each);
    } catch (error) {
      context.log.warn({ forge: forge.name, error: describeError(error) }, "could not list the repositories");
    }
  }
  for (const repository of repositories.values()) await context.submit({ type: "repository", repository });
}

/** Finds the open pull requests whose review is missing or out of date, as after a push to their target. */
export async function repositoryJob(context: Context, repository: Repository): Promise<void> {
  try {
    await survey(context, repository, await forgeOf(context, repository).open(repository));
  } catch (error) {
    if (statusOf(error) !== 404) throw error;
    await context.tables.repositories.delete(repositoryKey(repository));
  }
}

async function survey(context: Context, repository: Repository, client: RepositoryClient): Promise<void> {
  const { tables, settings, submit } = context;
  const pulls = await client.openPulls();
  if (pulls.length === 0) return;
  const tips = await branchTips(await client.remote(), settings.dataDir).catch((error) => {
    context.log.warn({ repository: repository.name, error: describeError(error) }, "could not list the branches");
  });

  for (const { number, head, target } of pulls) {
    // The job compares the tip again: a plan that is under way may be of an earlier one.
    const event = { type: "review" as const, repository, number, tip: tips?.get(target) };
    const state = await tables.states.get(reviewKey(event));
    const current = state?.settled && state.open && state.head === head && state.target === target;
    // Any move is planned again: renders are cached, and a review that comes out the same is not posted.
    const moved = state?.base !== undefined && tips && event.tip !== state.base;
    if (moved || state?.retry) await submit({ ...event, again: "quietly" });
    // GitLab's list does not say which pipeline is now the head, so each merge request is asked.
    else if (!current || repository.forge === "gitlab") await submit(event);
  }
  if (![...(tips?.keys() ?? [])].some((branch) => branch.startsWith("gh-readonly-queue/"))) return;
  for (const event of (await unlessRefused(client.mergeGroups())) ?? []) await submit(event);
}
