import { readFile } from "node:fs/promises";
import * as z from "zod";
import { UnusableInput } from "../../../io/errors.ts";
import type { CiJob } from "../../core/ci-job.ts";
import { parseEnvironment, required, webUrl } from "../../core/environment.ts";
import { apiPath, GiteaApi } from "./api.ts";
import { COMMENT_LIMIT, giteaComments } from "./comments.ts";
import { giteaLabels } from "./labels.ts";
import { giteaPull, giteaRepository, giteaUser, toPull } from "./payloads.ts";

// Gitea's runner sets GitHub's variables.
const variables = z.object({
  GITHUB_EVENT_PATH: required,
  GITHUB_SERVER_URL: required.pipe(webUrl),
  GITEA_TOKEN: z.string().optional(),
  GITHUB_TOKEN: z.string().optional(),
});

const event = z.object({ repository: giteaRepository, pull_request: giteaPull.nullish() });

export async function giteaActionsJob(env: NodeJS.ProcessEnv, fetch: typeof globalThis.fetch): Promise<CiJob> {
  const given = parseEnvironment(variables, env);
  const { repository, pull_request } = event.parse(JSON.parse(await readFile(given.GITHUB_EVENT_PATH, "utf8")));
  if (!pull_request) throw new UnusableInput("`syncplan ci` runs on the pull_request event.");
  const { full_name: name, clone_url: url, default_branch: defaultBranch } = repository;
  const { number, head, target, fork } = toPull(pull_request);
  const job = { repository: name, url, defaultBranch, head, target, fork, commentLimit: COMMENT_LIMIT };
  const token = given.GITEA_TOKEN ?? given.GITHUB_TOKEN;
  if (!token) return job;

  const api = new GiteaApi(given.GITHUB_SERVER_URL, token, fetch);
  const comments = giteaComments(api, name, async () => (await api.get("user", giteaUser)).id);
  const current = async (): Promise<string> =>
    (await api.get(apiPath("repos", name, "pulls", number), giteaPull)).head.sha;
  return { ...job, conversation: { number, comments, labels: giteaLabels(api, name), head: current } };
}
