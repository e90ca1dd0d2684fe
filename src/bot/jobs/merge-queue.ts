import { reviewKey } from "../core/events.ts";
import type { Remote } from "../core/forge.ts";
import { branchTips } from "../planner/checkout.ts";
import type { QueueEntry } from "../review/landing.ts";
import type { JobContext, ReviewRun } from "./context.ts";
/** All entries of the merge queue for this pull request's target. Their acceptances are made to hold for `commit`. */
export async function queueEntries(
  { tables, settings }: JobContext,
  { client, pull }: ReviewRun,
  remote: Remote,
  commit: string,
): Promise<QueueEntry[]> {
  const events = client.mergeGroups(await branchTips(remote, settings.dataDir));
  const entries = events.map(async ({ group, ...subject }): Promise<QueueEntry[]> => {
    if (group?.target !== pull.target) return [];
    const state = await tables.states.get(reviewKey(subject));
    // Some acceptances hold for one commit alone. One for a pull request's present head must hold in the queue too.
    const acceptances = state?.acceptances.map((one) => (one.commit === state.head ? { ...one, commit } : one));
    return [{ commit: group.head, acceptances: acceptances ?? [] }];
  });
  return (await Promise.all(entries)).flat();
}
