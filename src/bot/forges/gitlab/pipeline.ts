import * as z from "zod";
import type { CiJob } from "../../core/ci-job.ts";
import { parseEnvironment, required } from "../../core/environment.ts";
import { commitId } from "../../core/events.ts";
import { ownAccount } from "./account.ts";
import { gitlabApi } from "./api.ts";
import { COMMENT_LIMIT } from "./forge.ts";
import { gitlabLabels } from "./labels.ts";
import { gitlabNotes } from "./notes.ts";

const inMergeRequest = z.string({ error: "is not set: `syncplan ci` runs in merge request pipelines" });

const variables = z.object({
  CI_SERVER_URL: required,
  CI_COMMIT_SHA: required.pipe(commitId),
  CI_DEFAULT_BRANCH: z.string().optional(),
  CI_PROJECT_ID: required.transform(Number),
  CI_PROJECT_PATH: required,
  CI_MERGE_REQUEST_IID: inMergeRequest.transform(Number),
  CI_MERGE_REQUEST_TARGET_BRANCH_NAME: inMergeRequest,
  CI_MERGE_REQUEST_PROJECT_ID: z.coerce.number().optional(),
  CI_MERGE_REQUEST_PROJECT_PATH: z.string().optional(),
  CI_MERGE_REQUEST_SOURCE_PROJECT_ID: z.coerce.number().optional(),
  CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: commitId.optional(),
  CI_MERGE_REQUEST_EVENT_TYPE: z.string().optional(),
  GITLAB_TOKEN: z.string().optional(),
});

export function pipelineJob(env: NodeJS.ProcessEnv, fetch: typeof globalThis.fetch): CiJob {
  const given = parseEnvironment(variables, env);
  const project = given.CI_MERGE_REQUEST_PROJECT_ID ?? given.CI_PROJECT_ID;
  const repository = given.CI_MERGE_REQUEST_PROJECT_PATH ?? given.CI_PROJECT_PATH;
  const number = given.CI_MERGE_REQUEST_IID;
  // A train's commit also holds the merge requests ahead of this one, and all of it is what will be deployed.
  const train = given.CI_MERGE_REQUEST_EVENT_TYPE === "merge_train";
  const job = {
    repository,
    url: `${given.CI_SERVER_URL}/${repository}.git`,
    defaultBranch: given.CI_DEFAULT_BRANCH,
    head: (!train && given.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA) || given.CI_COMMIT_SHA,
    target: given.CI_MERGE_REQUEST_TARGET_BRANCH_NAME,
    fork: (given.CI_MERGE_REQUEST_SOURCE_PROJECT_ID ?? project) !== project,
    commentLimit: COMMENT_LIMIT,
  };
  if (train || !given.GITLAB_TOKEN) return job;

  const api = gitlabApi(given.CI_SERVER_URL, given.GITLAB_TOKEN, fetch);
  const comments = gitlabNotes(api, project, ownAccount(api));
  return {
    ...job,
    conversation: {
      number,
      comments,
      labels: gitlabLabels(api, project),
      head: async () => (await api.MergeRequests.show(project, number)).sha,
    },
  };
}
