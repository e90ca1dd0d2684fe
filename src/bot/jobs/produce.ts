import { join } from "node:path";
import { withForge } from "../../io/settings/settings.ts";
import { newReportToken } from "../backend/reports.ts";
import { reviewKey } from "../core/events.ts";
import type { Pull, Remote } from "../core/forge.ts";
import type { PlanRequest, PlanResult } from "../planner/process.ts";
import { type NoPlanReason, noPlanReasons, presentNoPlan } from "../review/no-plan.ts";
import type { Presentation, PullReview } from "../review/present.ts";
import { policyFor } from "../settings/policy.ts";
import { forgeOf, type JobContext, type ReviewRun } from "./context.ts";
import { upgradeAcceptances } from "./migrations.ts";
import type { PullState } from "./state.ts";

const TRIES = 3;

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
  if (pull.fork && state.approved !== pull.head) {
    const review = await presentNoPlan(noPlanReasons.fork, pull, { ...presentation, acceptances: [] });
    const { status } = review.review;
    return {
      ...review.review,
      blockers: [],
      status: status.state === "failure" ? { ...status, state: "waiting" } : status,
    };
  }

  const remote = await run.client.remote();
  // Counted beforehand, so that a plan which takes the whole service down still gets its final status.
  state.tries++;
  await run.save();
  if (state.tries > 2 * TRIES) return instead(noPlanReasons.crash);
  const planAt = (commits: Partial<Pull>, shown: Presentation): Promise<PlanResult> =>
    context.planner.run(
      { ...planRequest(context, { ...run, pull: { ...pull, ...commits } }, remote), presentation: shown },
      signal,
    );
  if (accepting) {
    await upgradeAcceptances(accepting, async ({ head, base }) => {
      const earlier = await planAt({ head, base }, { ...presentation, acceptances: [], reportUrl: undefined });
      return earlier.result === "reviewed" ? earlier.review.blockers : undefined;
    });
  }
  const observe = context.metrics.planSeconds.startTimer();
  const outcome = await planAt({}, presentation);
  observe();

  if (outcome.result === "timeout")
    return instead(noPlanReasons.timeout(String(context.settings.SYNCPLAN_PLAN_SECONDS)));
  if (outcome.result === "reviewed") {
    state.base = outcome.base;
    if (outcome.html && state.reportToken) await context.reports.save(state.reportToken, outcome.html);
    return outcome.review;
  }
  context.log.error({ job: reviewKey(run.subject), ...outcome }, "no plan");
  if (state.tries < TRIES) throw new Error(`no plan: ${outcome.result}`);
  state.retry = outcome.result === "unfetched";
  return instead(state.retry ? noPlanReasons.fetch(outcome.error) : noPlanReasons.crash);
}

function planRequest(
  { settings, runtime, policy }: JobContext,
  { subject: { repository }, pull }: ReviewRun,
  remote: Remote,
): Omit<PlanRequest, "presentation"> {
  return {
    mirrors: { root: join(settings.dataDir, "mirrors"), maxBytes: settings.SYNCPLAN_MIRRORS_MB * 2 ** 20 },
    remote,
    pull,
    policy: policyFor(policy, repository.name),
    request: {
      head: pull.head,
      url: remote.url,
      otherUrls: repository.otherUrls,
      targetBranch: pull.target,
      defaultBranch: repository.defaultBranch,
      runtime: withForge(runtime, remote.url, remote.credential),
    },
  };
}

async function presentationOf(
  context: JobContext,
  { subject, state, pull }: ReviewRun,
  accepting: PullState | undefined,
): Promise<Presentation> {
  const { settings, tables, policy } = context;
  const origin = settings.SYNCPLAN_PUBLIC_URL ?? (await tables.origin.get(subject.repository.forge));
  state.reportToken ??= newReportToken();
  return {
    acceptances: accepting?.acceptances ?? [],
    commit: accepting?.head ?? pull.head,
    reportOnly: policyFor(policy, subject.repository.name).reportOnly,
    commands: true,
    commentLimit: forgeOf(context, subject.repository).commentLimit,
    reportUrl: origin && `${origin}/reports/${state.reportToken}`,
    focus: state.focus,
  };
}
