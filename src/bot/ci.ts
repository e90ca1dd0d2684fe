import pRetry from "p-retry";
import { UnusableInput } from "../io/errors.ts";
import { commitOf, GitError, git, tryGit } from "../io/git/git.ts";
import { repositoryId, withoutPassword } from "../io/git/url.ts";
import { readRuntimeSettings } from "../io/settings/settings.ts";
import type { CiJob } from "./core/ci-job.ts";
import { describeError, forgeFetch, isRefusal, unlessRefused } from "./core/http.ts";
import { useProxyFromEnvironment } from "./core/proxy.ts";
import { forgeModules } from "./forges/index.ts";
import { upsertComment } from "./review/comment.ts";
import { setRiskLabel } from "./review/label.ts";
import { reviewLanding } from "./review/landing.ts";
import type { PullReview } from "./review/present.ts";
import { policyFor, readPolicy } from "./settings/policy.ts";

type Say = (message: string) => void;

/** Reviews the CI job's pull request in the checkout at `repo`, and posts the comment if it may. */
export async function reviewInCi(repo: string, env: NodeJS.ProcessEnv, say: Say): ReturnType<typeof reviewLanding> {
  useProxyFromEnvironment();
  const job = await readJob(env);
  const { head, target, url, defaultBranch, commentLimit } = job;
  const policy = policyFor(await readPolicy(env.SYNCPLAN_POLICY), job.repository);
  const tip = await fetchTarget(repo, job, say).catch((error) => {
    throw error instanceof GitError ? new UnusableInput(`${repo} is not the job's checkout: ${error.message}`) : error;
  });
  const runtime = readRuntimeSettings(env, job.fork ? "service" : "cli");
  const task = {
    request: { repo, base: job.base ?? tip, head, url, targetBranch: target, defaultBranch, runtime },
    policy,
    presentation: {
      acceptances: [],
      commit: head,
      commands: false,
      withFixes: true,
      commentLimit,
      reportOnly: policy.reportOnly,
    },
  };
  const queue = job.base ? { tip, parent: job.base, entries: [] } : undefined;
  const reviewed = await reviewLanding(task, { below: job.below, queue });
  // The exit code is the gate, and it stands whether or not the comment can be posted.
  await post(job, reviewed.review, say).catch((error) => say(`No comment was posted: ${describeError(error)}`));
  return reviewed;
}

async function readJob(env: NodeJS.ProcessEnv): Promise<CiJob> {
  const systems = forgeModules.map(({ ci }) => ci);
  const system = systems.find(({ marker }) => env[marker]);
  if (system) return system.readJob(env, forgeFetch()("ci"));
  const titles = systems.map(({ title }) => title).join(", ");
  throw new UnusableInput(`\`syncplan ci\` runs in these systems: ${titles}. Anywhere else, use \`syncplan plan\`.`);
}

/** A runner's checkout is often shallow, and its copy of the target branch missing or stale. */
async function fetchTarget(repo: string, { head, target, url, fork }: CiJob, say: Say): Promise<string> {
  const tracking = `refs/remotes/origin/${target}`;
  const shallow = (await git(repo, ["rev-parse", "--is-shallow-repository"])) === "true";
  const missing = (await commitOf(repo, head)) ? [] : [head];
  // In a fork's own pipeline, `origin` is the fork.
  const origin = await git(repo, ["remote", "get-url", "origin"]);
  const remote = fork && repositoryId(origin) !== repositoryId(url) ? url : "origin";
  const refspecs = [`+refs/heads/${target}:${tracking}`, ...missing];
  const { code, stderr } = await tryGit(repo, [
    "fetch",
    "--quiet",
    ...(shallow ? ["--unshallow"] : []),
    remote,
    ...refspecs,
  ]);
  if (code !== 0)
    say(`Could not fetch ${target}, so the checkout's own copy is used: ${withoutPassword(stderr.trim())}`);
  return tracking;
}

async function post({ conversation, head }: CiJob, review: PullReview, say: Say): Promise<void> {
  if (!conversation) return say("No comment was posted: there is no token, or this is a merge queue's run.");
  const { number, comments, labels } = conversation;
  if (((await unlessRefused(conversation.head())) ?? head) !== head)
    return say("No comment was posted: there is a newer commit.");
  const posting = { number, subject: "review" as const, body: review.comment, create: review.worthComment };
  const retried = (write: () => Promise<unknown>): Promise<unknown> =>
    pRetry(write, { retries: 3, shouldRetry: ({ error }) => !isRefusal(error) });
  if (review.riskLabel)
    await retried(() => setRiskLabel(labels, number, review.riskLabel)).catch((error) =>
      say(`No label was set: ${describeError(error)}`),
    );
  await retried(() => upsertComment(comments, posting));
}
