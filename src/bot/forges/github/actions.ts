import { readFile } from "node:fs/promises";
import * as z from "zod";
import { UnusableInput } from "../../../io/errors.ts";
import type { CiJob } from "../../core/ci-job.ts";
import { parseEnvironment, required } from "../../core/environment.ts";
import { unlessRefused } from "../../core/http.ts";
import { splitName, tokenApi } from "./api.ts";
import { githubComments } from "./comments.ts";
import { COMMENT_LIMIT } from "./forge.ts";
import { githubLabels } from "./labels.ts";
import { isBot, mergeGroupPayload, pullPayload, toPull } from "./payloads.ts";
import { githubApiUrl } from "./settings.ts";

const variables = z.object({
  GITHUB_EVENT_PATH: required,
  GITHUB_REPOSITORY: required,
  GITHUB_SERVER_URL: z.string().default("https://github.com"),
  GITHUB_API_URL: githubApiUrl,
  GITHUB_TOKEN: z.string().optional(),
});

const eventSchema = z.object({
  pull_request: pullPayload.optional(),
  merge_group: mergeGroupPayload.optional(),
  repository: z.object({ default_branch: z.string().optional() }).optional(),
});

export async function actionsJob(env: NodeJS.ProcessEnv, fetch: typeof globalThis.fetch): Promise<CiJob> {
  const given = parseEnvironment(variables, env);
  const repository = given.GITHUB_REPOSITORY;
  const event = eventSchema.parse(JSON.parse(await readFile(given.GITHUB_EVENT_PATH, "utf8")));
  const common = {
    repository,
    url: `${given.GITHUB_SERVER_URL}/${repository}.git`,
    defaultBranch: event.repository?.default_branch,
    commentLimit: COMMENT_LIMIT,
  };
  if (event.merge_group) {
    const { head_sha: head, base_sha: base, base_ref } = event.merge_group;
    return { ...common, head, base, target: base_ref.replace(/^refs\/heads\//, ""), fork: false };
  }
  if (!event.pull_request) throw new UnusableInput("`syncplan ci` runs on the pull_request and merge_group events.");

  const { number, head, target, below, fork } = toPull(event.pull_request, repository);
  if (!given.GITHUB_TOKEN) return { ...common, head, target, below, fork };
  const api = tokenApi(given.GITHUB_API_URL, given.GITHUB_TOKEN, fetch);
  // The workflow's own token, like any app's, has no user.
  const ownLogin = async () => (await unlessRefused(api.rest.users.getAuthenticated()))?.data.login;
  const comments = githubComments(api, repository, async () => {
    const login = await ownLogin();
    return ({ user }) => (user ? (login ? user.login === login : isBot(user)) : false);
  });
  const current = async () =>
    (await api.rest.pulls.get({ ...splitName(repository), pull_number: number })).data.head.sha;
  return {
    ...common,
    head,
    target,
    below,
    fork,
    conversation: { number, comments, labels: githubLabels(api, repository), head: current },
  };
}
