import { hasLiveAccess } from "../../follow/live-access.ts";
import { TABLE_BYTES } from "../../follow/markdown.ts";
import { keyOf } from "../../util/hash.ts";
import { newReportToken } from "../backend/reports.ts";
import { reviewKey } from "../core/events.ts";
import type { Pull } from "../core/forge.ts";
import type { PlanFailure, PlanResult } from "../planner/process.ts";
import type { QueueEntry } from "../review/landing.ts";
import type { NoPlanReason } from "../review/no-plan.ts";
import { noPlanReasons, presentNoPlan } from "../review/no-plan.ts";
import type { Presentation, PullReview } from "../review/present.ts";
import { policyFor } from "../settings/policy.ts";
import type { JobContext, ReviewRun } from "./context.ts";
import { forgeOf } from "./context.ts";
import { queueEntries } from "./merge-queue.ts";
import { upgradeAcceptances } from "./migrations.ts";
import { planRequest } from "./plan-request.ts";
import type { PullState } from "./state.ts";

/** How often a plan that crashes or cannot fetch is tried. */
const TRIES = 3;
/** A fault of the machine says nothing of the change, so it is waited out for longer: about a quarter of an hour. */
const MACHINE_FAULT_ATTEMPTS = 15;

async function forkReview(pull: Pull, presentation: Presentation): Promise<PullReview> {
  const { review } = await presentNoPlan(noPlanReasons.fork, pull, { ...presentation, acceptances: [] });
  const { status } = review;
  return { ...review, blockers: [], status: status.state === "failure" ? { ...status, state: "waiting" } : status };
}

/** Why there is no plan, once trying again will not help. Until then it throws. */
function reasonFor(context: JobContext, run: ReviewRun, failure: PlanFailure): NoPlanReason {
  const { state, subject, attempt } = run;
  if (failure.result === "timeout") return noPlanReasons.timeout(String(context.settings.SYNCPLAN_PLAN_SECONDS));
  context.log.error({ job: reviewKey(subject), ...failure }, "no plan");
  const isOver = failure.result === "machine-fault" ? attempt >= MACHINE_FAULT_ATTEMPTS : state.tries >= TRIES;
  if (!isOver) throw new Error(`no plan: ${failure.result}`);
  if (failure.result === "crashed") return noPlanReasons.crash;
  state.retry = true;
  return failure.result === "unfetched" ? noPlanReasons.fetch(failure.error) : noPlanReasons.machine(failure.error);
}

/** The review of the pull request's head. It throws while trying again may help, and after that says "not checked". */
export async function produceReview(context: JobContext, run: ReviewRun, signal: AbortSignal): Promise<PullReview> {
  const { subject, state, pull } = run;
  // A merge queue's entry has no comments of its own: it takes what was accepted on its pull request.
  const accepting = subject.group
    ? await context.tables.states.get(reviewKey({ ...subject, group: undefined }))
    : state;
  const presentation = await presentationOf(context, run, accepting);
  const instead = async (reason: NoPlanReason): Promise<PullReview> =>
    (await presentNoPlan(reason, pull, presentation)).review;

  state.retry = false;
  state.base = undefined;
  if (pull.fork && state.approved !== pull.head) return forkReview(pull, presentation);

  const remote = await run.client.remote();
  // Counted beforehand, so that a plan which takes the whole service down still gets its final status.
  state.tries++;
  await run.save();
  if (state.tries > 2 * TRIES) return instead(noPlanReasons.crash);
  const planAt = (commits: Partial<Pull>, shown: Presentation, queue?: QueueEntry[]): Promise<PlanResult> => {
    const request = planRequest(context, subject.repository, { ...pull, ...commits }, remote);
    return context.planner.run({ ...request, presentation: shown, queue }, signal);
  };
  if (accepting?.legacyReview) {
    const last = await context.tables.reviews.get(reviewKey({ ...subject, group: undefined }));
    await upgradeAcceptances(accepting, last?.comment, async ({ head, base }) => {
      const earlier = await planAt({ head, base }, { ...presentation, acceptances: [], reportUrl: undefined });
      if (earlier.result === "reviewed") return earlier.review.blockers;
      if (state.tries < TRIES) throw new Error(`no plan of the accepted commit: ${earlier.result}`);
      return undefined;
    });
  }
  const queue = subject.group && (await queueEntries(context, run, remote, presentation.commit));
  const stopTimer = context.metrics.planSeconds.startTimer();
  const planned = await planAt({}, presentation, queue);
  stopTimer();

  if (planned.result === "machine-fault") {
    state.tries--;
    await run.save();
  }
  if (planned.result !== "reviewed") return instead(reasonFor(context, run, planned));
  state.base = planned.base;
  state.retry = planned.review.mayResolve ?? false;
  if (planned.html && state.reportToken) await context.reports.save(state.reportToken, planned.html);
  return planned.review;
}

async function presentationOf(
  context: JobContext,
  { subject: { repository }, state, pull }: ReviewRun,
  accepting: PullState | undefined,
): Promise<Presentation> {
  const { settings, tables, policy, runtime } = context;
  const origin = settings.SYNCPLAN_PUBLIC_URL ?? (await tables.origin.get(repository.forge));
  state.reportToken ??= newReportToken();
  return {
    acceptances: accepting?.acceptances ?? [],
    commit: accepting?.head ?? pull.head,
    reportOnly: policyFor(policy, repository.name).reportOnly,
    commands: true,
    canRevert: settings.SYNCPLAN_REVERTS,
    // With live access, a table is put on top after the merge.
    commentLimit: forgeOf(context, repository).commentLimit - (hasLiveAccess(runtime) ? TABLE_BYTES : 0),
    reportUrl: origin && `${origin}/reports/${state.reportToken}`,
    focus: state.focus,
  };
}

/** The same review with its fixes, or nothing if the plan does not come out the same. */
export async function produceFixes(
  context: JobContext,
  run: ReviewRun,
  review: PullReview,
  signal: AbortSignal,
): Promise<PullReview | undefined> {
  const { subject, state, pull } = run;
  const presentation = { ...(await presentationOf(context, run, state)), withFixes: true };
  const request = planRequest(context, subject.repository, { ...pull, base: state.base }, await run.client.remote());
  const planned = await context.planner.run({ ...request, presentation }, signal);
  if (
    planned.result !== "reviewed" ||
    keyOf(planned.review.blockers, planned.review.status.state) !== keyOf(review.blockers, review.status.state)
  )
    return undefined;
  if (planned.html && state.reportToken) await context.reports.save(state.reportToken, planned.html);
  return planned.review;
}
