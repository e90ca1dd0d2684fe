// "Pipelines must succeed" reads a pipeline as a whole. Where our status is all that a pipeline has, a success of ours
// would let a commit be merged that the project's own CI skipped, or has not reported on.
import * as z from "zod";
import { DEPLOY_STATUS_NAME, STATUS_NAME } from "../../core/forge.ts";
import { unlessRefused } from "../../core/http.ts";
import type { GitLabApi } from "./api.ts";

const jobsSchema = z.array(
  z.object({
    name: z.string(),
    status: z.string(),
    allow_failure: z.boolean().nullish(),
    pipeline_id: z.number().nullish(),
  }),
);
const pipelineSource = z.object({ source: z.string().default("external") });
const mergeChecks = z.object({
  only_allow_merge_if_pipeline_succeeds: z.boolean().nullish(),
  allow_merge_on_skipped_pipeline: z.boolean().nullish(),
});

type Job = z.infer<typeof jobsSchema>[number];

export interface GitLabPipeline {
  id: number;
  project: number;
}

/** Where a status is about to go. */
export interface StatusPlace {
  project: number;
  sha: string;
  pipeline?: GitLabPipeline;
  /** The operator says that syncplan is this project's only check. */
  hasNoCi: boolean;
}

/** GitLab leaves out of a pipeline's result the jobs that are skipped, and the optional manual ones. */
function isOtherJob({ name, status, allow_failure }: Job): boolean {
  const isOurs = name === STATUS_NAME || name === DEPLOY_STATUS_NAME;
  return !isOurs && status !== "skipped" && !(status === "manual" && allow_failure);
}

async function jobsIn(api: GitLabApi, sha: string, { project, id }: GitLabPipeline): Promise<Job[] | undefined> {
  const filter = { pipelineId: id, perPage: 100, all: false };
  const listed = jobsSchema.safeParse(await unlessRefused(api.Commits.allStatuses(project, sha, filter))).data;
  // An older GitLab ignores the filter.
  return listed?.filter(({ pipeline_id }) => (pipeline_id ?? id) === id);
}

/**
 * The state with which to report a pass, and the pipeline's jobs. It is `success` only if another job has run, or the
 * project has no CI. `skipped` leaves the pipeline's result to its other jobs. `canceled` is for a pipeline that our
 * status created, which GitLab could merge if it were skipped.
 */
export async function passingState(
  api: GitLabApi,
  { project, sha, pipeline, hasNoCi }: StatusPlace,
): Promise<{ state: "success" | "skipped" | "canceled"; jobs?: Job[] }> {
  if (hasNoCi) return { state: "success" };
  const jobs = pipeline && (await jobsIn(api, sha, pipeline));
  if (jobs?.some(isOtherJob)) return { state: "success" };
  const shown = jobs && pipeline && (await unlessRefused(api.Pipelines.show(pipeline.project, pipeline.id)));
  if (shown && pipelineSource.parse(shown).source !== "external") return { state: "skipped", jobs };
  const checks = mergeChecks.parse((await unlessRefused(api.Projects.show(project))) ?? {});
  if (!checks.only_allow_merge_if_pipeline_succeeds) return { state: "success" };
  return { state: checks.allow_merge_on_skipped_pipeline ? "canceled" : "skipped", jobs };
}
