import * as z from "zod";
import { type CommitStatus, STATUS_NAME } from "../../core/forge.ts";
import { statusOf, unlessRefused } from "../../core/http.ts";
import type { GitHubApi } from "./api.ts";
import { appPayload } from "./payloads.ts";

const conclusions = {
  success: "success",
  failure: "failure",
  waiting: "action_required",
  cancelled: "cancelled",
} as const;
const levels = { error: "failure", warning: "warning", note: "notice" } as const;
const ANNOTATIONS_PER_REQUEST = 50;

const runs = z.array(z.object({ id: z.number(), name: z.string(), status: z.string(), app: appPayload.nullish() }));

export interface CheckTarget {
  owner: string;
  repo: string;
  sha: string;
  appId: number;
}

/** Returns the run's id. A run that has ended is never reused, since GitHub cannot remove its old annotations. */
export async function setCheck(
  api: GitHubApi,
  target: CheckTarget,
  status: CommitStatus,
  open?: { id?: number },
): Promise<number | undefined> {
  const { owner, repo, sha: head_sha } = target;
  const { checks } = api.rest;
  const { name = STATUS_NAME, state, title, summary = title, url: details_url } = status;
  // Without `open`, a run can be open only if our records were lost. So a failure of that search is ignored.
  const search = () =>
    open ? unlessRefused(findOpen(api, target, name)) : findOpen(api, target, name).catch(() => undefined);
  let id = open?.id ?? (await search());
  if (id === undefined && state === "cancelled") return undefined;
  if (id === undefined) {
    const run = { owner, repo, head_sha, name, output: { title, summary: title } };
    id = Number((await checks.create({ ...run, status: "in_progress" })).data.id);
  }
  if (state === "pending") return id;

  const annotations = (status.annotations ?? []).map(({ line, level, ...rest }) => ({
    ...rest,
    start_line: line,
    end_line: line,
    annotation_level: levels[level],
  }));
  const run = { owner, repo, check_run_id: id };
  const output = () => ({ title, summary, annotations: annotations.splice(0, ANNOTATIONS_PER_REQUEST) });
  const end = { ...run, status: "completed" as const, conclusion: conclusions[state], details_url };
  try {
    while (annotations.length > ANNOTATIONS_PER_REQUEST) await checks.update({ ...run, output: output() });
    await checks.update({ ...end, output: output() });
  } catch (error) {
    // GitHub has refused something in the details. The check must end all the same.
    if (statusOf(error) !== 422) throw error;
    await checks.update({ ...end, output: { title, summary: "See the comment." } });
  }
  return id;
}

/** A run that we started and lost the id of, through a crash or a failed reply. */
async function findOpen(
  api: GitHubApi,
  { owner, repo, sha, appId }: CheckTarget,
  check_name: string,
): Promise<number | undefined> {
  const { data } = await api.rest.checks.listForRef({ owner, repo, ref: sha, check_name, app_id: appId });
  return runs
    .parse(data.check_runs)
    .find(({ name, status, app }) => name === check_name && status !== "completed" && (app?.id ?? appId) === appId)?.id;
}
