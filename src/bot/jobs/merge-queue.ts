import { reviewKey } from "../core/events.ts";
import type { Remote } from "../core/forge.ts";
import { branchTips } from "../planner/checkout.ts";
import type { QueueEntry } from "../review/landing.ts";
import type { JobContext, ReviewRun } from "./context.ts";
/** The entries of the queue that this one is in. `commit` is the one for which its own acceptances are judged. */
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
    // Some acceptances hold for one commit alone. One that holds for its own pull request must hold for the group.
    const acceptances = state?.acceptances.map((one) => (one.commit === state.head ? { ...one, commit } : one));
    return [{ commit: group.head, acceptances: acceptances ?? [] }];
  });
  return (await Promise.all(entries)).flat();
}
