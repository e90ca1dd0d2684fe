import { clip } from "../../report/outline/text.ts";
import { commitKey } from "../core/events.ts";
import type { CommitStatus } from "../core/forge.ts";
import { unlessRefused } from "../core/http.ts";
import type { JobContext, ReviewRun } from "./context.ts";
import type { PullVerdict } from "./state.ts";
import { verdictSchema } from "./state.ts";
import { showStatus } from "./statuses.ts";

// A status belongs to a commit, and two pull requests with different targets can have the same head. Each records its
// own verdict under the commit, and posts the worst of them.

/** Has the other pull requests with this head post their status again: this job may have overwritten or outdated it. */
async function askOthersToRepost({ submit }: JobContext, run: ReviewRun, verdicts: PullVerdict[]): Promise<void> {
  const { repository } = run.subject;
  for (const { number } of verdicts) {
    if (number !== run.pull.number) await submit({ type: "review", repository, number, repost: true });
  }
}

async function findBlockingOther(run: ReviewRun, verdicts: PullVerdict[]): Promise<PullVerdict | undefined> {
  const { client, pull } = run;
  for (const verdict of verdicts) {
    if (verdict.number === pull.number || verdict.state === "success") continue;
    // We may have missed the event that closed it.
    const other = await unlessRefused(client.pull(verdict.number));
    if (other?.open && other.head === pull.head) return verdict;
  }
  return undefined;
}

/** Shows the review's status, or a worse one if another open pull request with the same head is blocked. */
export async function showWorstStatus(context: JobContext, run: ReviewRun, own: CommitStatus): Promise<void> {
  const { subject, pull } = run;
  if (subject.group) return showStatus(run, own);
  const key = commitKey(subject.repository, pull.head);
  const verdict = verdictSchema.parse({ ...own, number: pull.number });
  const earlier = (await context.tables.verdicts.list(key)).find(({ number }) => number === pull.number);
  await context.tables.verdicts.set(key, String(pull.number), verdict);

  const verdicts = await context.tables.verdicts.list(key);
  const other = own.state === "success" ? await findBlockingOther(run, verdicts) : undefined;
  try {
    await showStatus(run, other ? blockedBy(other) : own);
  } finally {
    if (earlier?.state !== verdict.state) await askOthersToRepost(context, run, verdicts);
  }
}

function blockedBy({ number, state, title, url }: PullVerdict): CommitStatus {
  return {
    state,
    url,
    title: clip(`Pull request ${number} has the same commit: ${title}`, 140),
    summary: `A status belongs to a commit, and pull request ${number} has the same head. This one passes by itself.`,
  };
}

/** Takes back the pull request's verdict on a commit that is no longer its open head. */
export async function withdrawVerdict(context: JobContext, run: ReviewRun, commit: string): Promise<void> {
  const key = commitKey(run.subject.repository, commit);
  await context.tables.verdicts.delete(key, String(run.pull.number));
  await askOthersToRepost(context, run, await context.tables.verdicts.list(key));
}
