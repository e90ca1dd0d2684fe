import type { ApiServerSupply } from "../../io/api-server/supply.ts";
import { git, tryGit } from "../../io/git/git.ts";
import type { Plan } from "../../model/plan.ts";
import { code, list } from "../../model/prose.ts";
import { unique } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Acceptance } from "./gate.ts";
import type { ReviewTask } from "./review.ts";
import { reviewChange } from "./review.ts";
// Some changes do not land alone: a stack's pull request takes those below it along, and a merge queue lands groups.

/** An entry of a merge queue, with what was accepted on its pull request's present head. */
export interface QueueEntry {
  commit: string;
  acceptances: Acceptance[];
}

export interface Landing {
  /** In a stack: the head of the pull request below. */
  below?: string;
  /** In a merge queue: the target's tip, the commit before this entry if the forge named it, and the other entries. */
  queue?: { tip: string; parent?: string; entries: QueueEntry[] };
}

type Reviewed = Awaited<ReturnType<typeof reviewChange>>;
type Reviewer = (task: ReviewTask, noticesFor?: (plan: Plan) => string[]) => Promise<Reviewed>;

const MOST_NAMED = 10;

function problemsIn({ findings, applications }: Plan): { id: string; label: string }[] {
  return [{ instance: "", name: "", findings }, ...applications].flatMap(({ instance, name, findings }) =>
    findings
      .filter(({ severity }) => severity !== "note")
      .map(({ id, rule }) => ({
        id: keyOf(instance, name, id),
        label: name ? `${code(rule)} in ${code(name)}` : code(rule),
      })),
  );
}

function stackNotices(target: string, whole: Plan, lower: Plan | undefined): string[] {
  const opening = `This pull request is in a stack, so it is planned with those below it, as they land on ${code(target)} together.`;
  const problems = problemsIn(whole);
  if (!lower || !problems.length) return [opening];
  const inherited = new Set(problemsIn(lower).map(({ id }) => id));
  const named = (isOwn: boolean): string =>
    list(unique(problems.filter(({ id }) => inherited.has(id) !== isOwn).map(({ label }) => label)), MOST_NAMED) ||
    "none";
  return [opening, `Its own findings: ${named(true)}. From those below it: ${named(false)}.`];
}

async function reviewInStack(task: ReviewTask, below: string, review: Reviewer): Promise<Reviewed> {
  const { request, presentation } = task;
  // Plan the pull request below at the commit that this one was built on, since it may have moved on.
  const forkPoint = await tryGit(request.repo, ["merge-base", below, request.head]);
  const head = forkPoint.stdout.toString().trim();
  const lower = head
    ? await review({ ...task, request: { ...request, head }, presentation: { ...presentation, reportUrl: undefined } })
    : undefined;
  return review(task, (plan) => stackNotices(request.targetBranch, plan, lower?.plan));
}

/**
 * An entry may land alone after the one before it, or in one push with all that are ahead of it. Under the strategy
 * HEADGREEN, its check then stands for them all. So it passes only if both plans do.
 */
async function reviewInQueue(
  task: ReviewTask,
  queue: NonNullable<Landing["queue"]>,
  review: Reviewer,
): Promise<Reviewed> {
  const { request, presentation } = task;
  const unlanded = (await git(request.repo, ["rev-list", "--first-parent", `${queue.tip}..${request.head}`, "--"]))
    .split("\n")
    .slice(1);
  const ahead = unlanded.flatMap((commit) => queue.entries.filter((entry) => entry.commit === commit));
  const base = queue.parent ?? ahead[0]?.commit ?? queue.tip;
  const own = await review({ ...task, request: { ...request, base } });
  if (!unlanded.includes(base) || own.review.status.state !== "success") return own;

  const theirs = ahead.flatMap(({ acceptances }) => acceptances);
  const group = await review(
    {
      ...task,
      request: { ...request, base: queue.tip },
      presentation: { ...presentation, acceptances: [...presentation.acceptances, ...theirs] },
    },
    () => [
      "This entry passes by itself. It is planned here with those ahead of it in the queue, as they may land together.",
    ],
  );
  return group.review.status.state === "success" ? own : group;
}

/** The review of a change as it will land. */
export function reviewLanding(
  task: ReviewTask,
  { below, queue }: Landing,
  signal?: AbortSignal,
  apiServers?: ApiServerSupply,
): Promise<Reviewed> {
  const review: Reviewer = (one, noticesFor) => reviewChange(one, signal, apiServers, noticesFor);
  if (queue) return reviewInQueue(task, queue, review);
  return below ? reviewInStack(task, below, review) : review(task);
}
