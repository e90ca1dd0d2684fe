import { z } from "zod";
import type { StatusTarget } from "../../core/events.ts";
import { type CommitStatus, type Pull, STATUS_NAME } from "../../core/forge.ts";
import { statusOf } from "../../core/http.ts";
import type { GitLabApi } from "./api.ts";

const states = {
  pending: "pending",
  success: "success",
  failure: "failed",
  waiting: "failed",
  cancelled: "canceled",
} as const;
const LONGEST_URL = 255;

const pipelineTarget = z.object({
  sha: z.string(),
  pipeline: z.object({ id: z.number(), project: z.number() }).optional(),
});

/** Returns the target again, with the pipeline that GitLab chose or made if it had none. */
export async function setStatus(
  api: GitLabApi,
  project: number,
  pull: Pull,
  statusTarget: StatusTarget,
  status: CommitStatus,
): Promise<StatusTarget> {
  const { sha, pipeline } = pipelineTarget.parse(statusTarget);
  const fields = {
    name: STATUS_NAME,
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
