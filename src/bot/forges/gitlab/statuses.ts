import * as z from "zod";
import type { StatusTarget } from "../../core/events.ts";
import type { StatusReceipt } from "../../core/forge.ts";
import { type CommitStatus, type Pull, STATUS_NAME } from "../../core/forge.ts";
import { refusal, statusOf, unlessRefused } from "../../core/http.ts";
import type { GitLabApi } from "./api.ts";
import { mayPostOn } from "./branches.ts";
import type { GitLabPipeline, StatusPlace } from "./passing.ts";
import { passingState } from "./passing.ts";

const states = {
  pending: "pending",
  success: "success",
  failure: "failed",
  waiting: "failed",
  cancelled: "canceled",
} as const;
const LONGEST_URL = 255;
const ALONE = "Passed, but no other job has run on this commit";

const pipelineSchema = z.object({ id: z.number(), project: z.number() });
const pipelineTarget = z.object({ sha: z.string(), pipeline: pipelineSchema.optional() });

/**
 * An older GitLab makes a branch's pipeline the head pipeline whenever it gets a status. If that displaced a merge
 * request pipeline, the merge button would no longer see the project's own tests.
 */
async function wouldDisplaceHead(api: GitLabApi, pull: Pull, pipeline: GitLabPipeline | undefined): Promise<boolean> {
  const head = pipelineTarget.safeParse(pull.statusTarget).data?.pipeline;
  if (!head || !pipeline || head.id === pipeline.id) return false;
  const isForMergeRequest = async ({ project, id }: GitLabPipeline): Promise<boolean | undefined> =>
    (await unlessRefused(api.Pipelines.show(project, id)))?.ref.startsWith("refs/merge-requests/");
  return (await isForMergeRequest(head)) === true && (await isForMergeRequest(pipeline)) === false;
}

/** The project that a status is for. */
export type StatusProject = Pick<StatusPlace, "project" | "hasNoCi">;

/** The receipt's target has the pipeline that GitLab chose or made, if it had none. */
export async function setStatus(
  api: GitLabApi,
  own: StatusProject,
  pull: Pull,
  statusTarget: StatusTarget,
  status: CommitStatus,
): Promise<StatusReceipt> {
  const { project } = own;
  const { sha, pipeline } = pipelineTarget.parse(statusTarget);
  if (await wouldDisplaceHead(api, pull, pipeline)) return { statusTarget };
  // Check the right first: GitLab would create an empty pipeline, and only then refuse the status.
  if (!pipeline && pull.branch && !(await mayPostOn(api, project, pull.branch)))
    throw refusal(403, `a status on the protected branch ${pull.branch} needs the right to merge into it`);

  const name = status.name ?? STATUS_NAME;
  const passing = status.state === "success" ? await passingState(api, { ...own, sha, pipeline }) : undefined;
  const isHeld = passing !== undefined && passing.state !== "success";
  const isShown = (state: string): boolean =>
    passing?.jobs?.some((job) => job.name === name && job.status === state) ?? false;
  const fields = {
    name,
    description: isHeld && name === STATUS_NAME ? ALONE : status.title,
    targetUrl: status.url && status.url.length <= LONGEST_URL ? status.url : undefined,
    // A fork's branch name means another branch in this project, so the merge request's own ref stands in.
    ...(pipeline ? { pipelineId: pipeline.id } : { ref: pull.branch ?? pull.ref }),
  };
  // The library's types lack `skipped`.
  const post = async (state: string): Promise<unknown> =>
    isShown(state) || api.Commits.editStatus(pipeline?.project ?? project, sha, state as "success", fields);
  try {
    const state = passing?.state ?? states[status.state];
    // An older GitLab has no `skipped`.
    const posted = await post(state).catch((error) =>
      state === "skipped" && statusOf(error) === 400 ? post("canceled") : Promise.reject(error),
    );
    const id = z.object({ pipeline_id: z.number() }).safeParse(posted).data?.pipeline_id;
    return { statusTarget: pipeline || id === undefined ? statusTarget : { sha, pipeline: { id, project } }, isHeld };
  } catch (error) {
    const code = statusOf(error);
    if (code === 400 && status.state === "pending" && /Cannot transition/i.test(String(error))) return { statusTarget };
    // The pipeline has been deleted, or belongs to a fork where we have no rights.
    if (!pipeline || (code !== 403 && code !== 404)) throw error;
    await setStatus(api, own, pull, { sha: status.state === "cancelled" ? sha : pull.head }, status);
    return { statusTarget };
  }
}
