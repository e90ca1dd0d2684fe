import { uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { StatusTarget } from "../core/events.ts";
import type { CommitStatus } from "../core/forge.ts";
import { isRefusal, unlessRefused } from "../core/http.ts";
import type { ReviewRun } from "./context.ts";
import type { PullState } from "./state.ts";
import { digestOf } from "./state.ts";

type PostedStatus = PullState["statuses"][number];

function targetKey({ sha, ...forgeFields }: StatusTarget): string {
  return keyOf(sha, forgeFields);
}

/** Wherever the forge now looks for the status, and wherever we left one pending. */
function statusTargets({ state, pull, announced }: ReviewRun): StatusTarget[] {
  const posted = state.statuses.filter(({ head }) => head === pull.head);
  // Also update the last target that we posted to, as GitLab may be slow to make a newer pipeline the head pipeline.
  const earlier = posted.filter((entry) => entry.open || entry === posted.at(-1));
  const known = [...earlier, pull].flatMap(({ statusTarget }) => statusTarget ?? []).concat(announced);
  return known.length > 0 ? uniqueBy(known, targetKey) : [{ sha: pull.head }];
}

async function postStatus(run: ReviewRun, statusTarget: StatusTarget, status: CommitStatus): Promise<void> {
  const { client, state, pull } = run;
  const digest = digestOf(JSON.stringify(status), state);
  const isSame = (each: PostedStatus): boolean =>
    each.head === pull.head && targetKey(each.statusTarget) === targetKey(statusTarget);
  const earlier = state.statuses.find(isSame);
  if (earlier?.digest === digest) return;

  const open = earlier?.open ? { id: earlier.id } : undefined;
  const entry: PostedStatus = earlier ?? { head: pull.head, statusTarget, open: true };
  if (!earlier) state.statuses.push(entry);
  // Saved first: a request that seems to fail may still have changed the status.
  Object.assign(entry, { open: true, id: open?.id, digest: undefined });
  await run.save();
  const { isHeld, ...posted } = await client.setStatus(pull, statusTarget, status, open);
  Object.assign(entry, posted, { digest: isHeld ? undefined : digest, open: status.state === "pending" });
  await run.save();
}

/** Posts the status on each of its targets that does not have it. One that refuses does not keep it from the others. */
export async function showStatus(run: ReviewRun, status: CommitStatus): Promise<void> {
  const targets = statusTargets(run);
  const refusals: unknown[] = [];
  for (const statusTarget of targets) {
    await postStatus(run, statusTarget, status).catch((error) => {
      if (!isRefusal(error)) throw error;
      refusals.push(error);
    });
  }
  if (refusals.length === targets.length) throw refusals[0];
}

/** Ends the pending statuses of commits that will get no review. Calls back with each such commit. */
export async function cancelStale(run: ReviewRun, onCancel: (commit: string) => Promise<void>): Promise<void> {
  const { client, state, pull } = run;
  const title = pull.open ? "Superseded by a newer commit" : "Closed before the plan was ready";
  for (const entry of state.statuses.filter(({ head }) => !pull.open || head !== pull.head)) {
    if (entry.open)
      await unlessRefused(client.setStatus(pull, entry.statusTarget, { state: "cancelled", title }, entry));
    await onCancel(entry.head);
    state.statuses = state.statuses.filter((other) => other !== entry);
    await run.save();
  }
}
