import * as z from "zod";
import type { StatusTarget } from "../../core/events.ts";
import { type CommitStatus, type Pull, STATUS_NAME } from "../../core/forge.ts";
import { statusOf, unlessRefused } from "../../core/http.ts";
import type { GitLabApi } from "./api.ts";

const states = {
  pending: "pending",
  success: "success",
  failure: "failed",
  waiting: "failed",
  cancelled: "canceled",
} as const;
const LONGEST_URL = 255;

const pipelineSchema = z.object({ id: z.number(), project: z.number() });
const pipelineTarget = z.object({ sha: z.string(), pipeline: pipelineSchema.optional() });

type Pipeline = z.infer<typeof pipelineSchema>;

/**
 * An older GitLab makes a branch's pipeline the head pipeline whenever it gets a status. If that displaced a merge
 * request pipeline, the merge button would no longer see the project's own tests.
 */
async function wouldDisplaceHead(api: GitLabApi, pull: Pull, pipeline: Pipeline | undefined): Promise<boolean> {
  const head = pipelineTarget.safeParse(pull.statusTarget).data?.pipeline;
  if (!head || !pipeline || head.id === pipeline.id) return false;
  const isForMergeRequest = async ({ project, id }: Pipeline): Promise<boolean | undefined> =>
    (await unlessRefused(api.Pipelines.show(project, id)))?.ref.startsWith("refs/merge-requests/");
  return (await isForMergeRequest(head)) === true && (await isForMergeRequest(pipeline)) === false;
}

/** Returns the target again, with the pipeline that GitLab chose or made if it had none. */
export async function setStatus(
  api: GitLabApi,
  project: number,
  pull: Pull,
  statusTarget: StatusTarget,
  status: CommitStatus,
): Promise<StatusTarget> {
  const { sha, pipeline } = pipelineTarget.parse(statusTarget);
  if (await wouldDisplaceHead(api, pull, pipeline)) return statusTarget;
  const fields = {
    name: status.name ?? STATUS_NAME,
    description: status.title,
    targetUrl: status.url && status.url.length <= LONGEST_URL ? status.url : undefined,
    // A fork's branch name means another branch in this project, so the merge request's own ref stands in.
    ...(pipeline ? { pipelineId: pipeline.id } : { ref: pull.branch ?? pull.ref }),
  };
  try {
    const posted = await api.Commits.editStatus(pipeline?.project ?? project, sha, states[status.state], fields);
    const id = z.object({ pipeline_id: z.number() }).safeParse(posted).data?.pipeline_id;
    return pipeline || id === undefined ? statusTarget : { sha, pipeline: { id, project } };
  } catch (error) {
    const code = statusOf(error);
    if (code === 400 && status.state === "pending" && /Cannot transition/i.test(String(error))) return statusTarget;
    // The pipeline has been deleted, or belongs to a fork where we have no rights.
    if (!pipeline || (code !== 403 && code !== 404)) throw error;
    await setStatus(api, project, pull, { sha: status.state === "cancelled" ? sha : pull.head }, status);
    return statusTarget;
  }
}
