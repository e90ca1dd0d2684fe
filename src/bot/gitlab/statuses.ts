import { z } from "zod";
import type { Place } from "../events.ts";
import { type Pull, STATUS_NAME, type Status } from "../forge.ts";
import { statusOf } from "../http.ts";
import type { Api } from "./api.ts";

const states = {
  pending: "pending",
  success: "success",
  failure: "failed",
  waiting: "failed",
  cancelled: "canceled",
} as const;
const LONGEST_URL = 255;

/** Returns the place again, with the pipeline that GitLab chose or made if it had none. */
export async function setStatus(api: Api, project: number, pull: Pull, place: Place, status: Status): Promise<Place> {
  const { sha, pipeline } = place;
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
    return pipeline || id === undefined ? place : { sha, pipeline: { id, project } };
  } catch (error) {
    const code = statusOf(error);
    if (code === 400 && status.state === "pending" && /Cannot transition/i.test(String(error))) return place;
    // The pipeline has been deleted, or belongs to a fork where we have no rights.
    if (!pipeline || (code !== 403 && code !== 404)) throw error;
    await setStatus(api, project, pull, { sha: status.state === "cancelled" ? sha : pull.head }, status);
    return place;
  }
}
