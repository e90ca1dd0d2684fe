import { join } from "node:path";
import { GitError } from "../../load/git/git.ts";
import { withForge } from "../../load/operator.ts";
import { reviewKey } from "../events.ts";
import type { Remote } from "../forge.ts";
import { describeError } from "../http.ts";
import { policyFor } from "../policy.ts";
import { newReportToken } from "../reports.ts";
import { checkout } from "../review/checkout.ts";
import { PlanTimeout } from "../review/planner.ts";
import type { Presentation, Presented, Review } from "../review/present.ts";
import { type Obstacle, obstacles, presentObstacle } from "../review/unplanned.ts";
import { type Context, forgeOf, type Session } from "./context.ts";

const TRIES = 3;

/** The review of the pull request's head. It throws while trying again may help, and after that says "not checked". */
export async function produceReview(context: Context, session: Session, signal: AbortSignal): Promise<Review> {
  const { state, pull } = session;
  const presentation = await presentationOf(context, session);
  const instead = async (obstacle: Obstacle): Promise<Review> =>
    (await presentObstacle(obstacle, pull, presentation)).review;

  state.retry = false;
  state.base = undefined;
  if (pull.fork && state.approved !== pull.head) {
    const review = await presentObstacle(obstacles.fork, pull, { ...presentation, acceptances: [] });
    const { status } = review.review;
    return {
      ...review.review,
      blockers: [],
      status: status.state === "failure" ? { ...status, state: "waiting" } : status,
    };
  }

  const remote = await session.client.remote();
  // Counted beforehand, so that a plan which takes the whole service down still gets its final status.
  state.tries++;
  await session.save();
  try {
    if (state.tries > 2 * TRIES) throw new Error("the service stopped during each try");
    const { review, html } = await planHead(context, session, { remote, presentation, signal });
    if (html && state.reportToken) await context.reports.save(state.reportToken, html);
    return review;
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof PlanTimeout) return instead(obstacles.timeout(String(context.settings.SYNCPLAN_PLAN_SECONDS)));
    const trace = error instanceof Error && "trace" in error ? error.trace : undefined;
    context.log.error({ job: reviewKey(session.subject), error: describeError(error), trace }, "no plan");
    if (state.tries < TRIES) throw error;
    state.retry = error instanceof GitError;
    return instead(error instanceof GitError ? obstacles.fetch(error.message) : obstacles.crash);
  }
}

async function planHead(
  { settings, planner, operator, policy, metrics }: Context,
  { subject: { repository }, pull, state }: Session,
  given: { remote: Remote; presentation: Presentation; signal: AbortSignal },
): Promise<Presented> {
  const { remote, presentation, signal } = given;
  const mirrors = { root: join(settings.dataDir, "mirrors"), maxBytes: settings.SYNCPLAN_MIRRORS_MB * 2 ** 20 };
  const observe = metrics.planSeconds.startTimer();
  const { repo, base } = await checkout(mirrors, remote, pull, signal);
  state.base = base;
  const request = {
    repo,
    base,
    head: pull.head,
    url: remote.url,
    otherUrls: repository.otherUrls,
    targetBranch: pull.target,
    defaultBranch: repository.defaultBranch,
    operator: withForge(operator, remote.url, remote.credential),
  };
  const presented = await planner.run({ request, presentation, policy: policyFor(policy, repository.name) }, signal);
  observe();
  return presented;
}

async function presentationOf(context: Context, { subject, state, pull }: Session): Promise<Presentation> {
  const { settings, tables, policy } = context;
  // A merge queue's entry has no comments of its own: it takes what was accepted on its pull request.
  const accepting = subject.group ? await tables.states.get(reviewKey({ ...subject, group: undefined })) : state;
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
