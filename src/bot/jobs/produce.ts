import { join } from "node:path";
import { withForge } from "../../io/settings/settings.ts";
import { reviewKey } from "../events.ts";
import type { Remote } from "../forge.ts";
import { policyFor } from "../policy.ts";
import { newReportToken } from "../reports.ts";
import type { Assignment } from "../review/planner-process.ts";
import type { Presentation, Review } from "../review/present.ts";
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
  if (state.tries > 2 * TRIES) return instead(obstacles.crash);
  const observe = context.metrics.planSeconds.startTimer();
  const outcome = await context.planner.run({ ...assignmentOf(context, session, remote), presentation }, signal);
  observe();

  if (outcome.result === "timeout") return instead(obstacles.timeout(String(context.settings.SYNCPLAN_PLAN_SECONDS)));
  if (outcome.result === "reviewed") {
    state.base = outcome.base;
    if (outcome.html && state.reportToken) await context.reports.save(state.reportToken, outcome.html);
    return outcome.review;
  }
  context.log.error({ job: reviewKey(session.subject), ...outcome }, "no plan");
  if (state.tries < TRIES) throw new Error(`no plan: ${outcome.result}`);
  state.retry = outcome.result === "unfetched";
  return instead(state.retry ? obstacles.fetch(outcome.error) : obstacles.crash);
}

function assignmentOf(
  { settings, runtime, policy }: Context,
  { subject: { repository }, pull }: Session,
  remote: Remote,
): Omit<Assignment, "presentation"> {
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
