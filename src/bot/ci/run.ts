import pRetry from "p-retry";
import { UnusableInput } from "../../io/errors.ts";
import { commitOf, git, tryGit } from "../../io/git/git.ts";
import { repositoryId, withoutPassword } from "../../io/git/url.ts";
import { readRuntimeSettings } from "../../io/settings/settings.ts";
import { describeError, forgeFetch, isRefusal, unlessRefused } from "../http.ts";
import { policyFor, readPolicy } from "../policy.ts";
import { useProxyFromEnvironment } from "../proxy.ts";
import { upsertComment } from "../review/comment.ts";
import type { Review } from "../review/present.ts";
import { reviewChange } from "../review/review.ts";
import type { CiJob } from "./job.ts";

type Say = (message: string) => void;

/** Reviews the CI job's pull request in the checkout at `repo`, and posts the comment if it may. */
export async function reviewInCi(repo: string, env: NodeJS.ProcessEnv, say: Say): ReturnType<typeof reviewChange> {
  useProxyFromEnvironment();
  const job = await readJob(env);
  const { head, target, url, defaultBranch, commentLimit } = job;
  const policy = policyFor(await readPolicy(env.SYNCPLAN_POLICY), job.repository);
  const base = await fetchTarget(repo, job, say);
  const runtime = readRuntimeSettings(env, job.fork ? "service" : "cli");
  const reviewed = await reviewChange({
    request: { repo, base, head, url, targetBranch: target, defaultBranch, runtime },
    policy,
    presentation: { acceptances: [], commit: head, commands: false, commentLimit, reportOnly: policy.reportOnly },
  });
  // The exit code is the gate, and it stands whether or not the comment can be posted.
  await post(job, reviewed.review, say).catch((error) => say(`No comment was posted: ${describeError(error)}`));
  return reviewed;
}

async function readJob(env: NodeJS.ProcessEnv): Promise<CiJob> {
  const fetch = forgeFetch()("ci");
  if (env.GITHUB_ACTIONS) return (await import("../github/actions.ts")).actionsJob(env, fetch);
  if (env.GITLAB_CI) return (await import("../gitlab/pipeline.ts")).pipelineJob(env, fetch);
  throw new UnusableInput("`syncplan ci` runs in GitHub Actions or GitLab CI. Anywhere else, use `syncplan plan`.");
}

/** A runner's checkout is often shallow, and its copy of the target branch missing or stale. */
async function fetchTarget(repo: string, { head, target, base, url, fork }: CiJob, say: Say): Promise<string> {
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
  return base ?? tracking;
}

async function post({ conversation, head }: CiJob, review: Review, say: Say): Promise<void> {
  if (!conversation) return say("No comment was posted: there is no token, or this is a merge queue's run.");
  const { number, comments } = conversation;
  if (((await unlessRefused(conversation.head())) ?? head) !== head)
    return say("No comment was posted: there is a newer commit.");
  const posting = { number, subject: "review" as const, body: review.comment, create: review.worthComment };
  await pRetry(() => upsertComment(comments, posting), { retries: 3, shouldRetry: ({ error }) => !isRefusal(error) });
}
