import * as z from "zod";
import { commitId } from "../../core/events.ts";
import type { Pull } from "../../core/forge.ts";

const mergeRequest = z.object({
  iid: z.number(),
  state: z.string().default("opened"),
  sha: commitId,
  source_branch: z.string().optional(),
  target_branch: z.string(),
  // Null once a fork has been deleted.
  source_project_id: z.number().nullish(),
  author: z.object({ username: z.string() }).nullish(),
  merge_commit_sha: commitId.nullish(),
  squash_commit_sha: commitId.nullish(),
  created_at: z.string().optional(),
  merged_at: z.string().nullish(),
  diff_refs: z.object({ base_sha: commitId.nullish() }).nullish(),
  head_pipeline: z
    .object({
      id: z.number(),
      sha: z.string().optional(),
      ref: z.string().optional(),
      project_id: z.number().optional(),
    })
    .nullish(),
});

export function toPull(payload: unknown, project: number): Pull {
  const { iid, state, sha, head_pipeline: head, ...rest } = mergeRequest.parse(payload);
  const fork = rest.source_project_id !== undefined && rest.source_project_id !== project;
  // Merged results and merge trains run on a commit of GitLab's making. Any other pipeline must be for the head.
  const current =
    head && ((head.sha ?? sha) === sha || /^refs\/merge-requests\/\d+\/(merge|train)$/.test(head.ref ?? ""));
  const merge = {
    // A fast-forward makes no merge commit. If GitLab rebased first, as a train does, its API names no commit at all.
    commit: rest.merge_commit_sha ?? rest.squash_commit_sha ?? sha,
    mayBeRebased: !rest.merge_commit_sha && !rest.squash_commit_sha,
    base: rest.diff_refs?.base_sha ?? undefined,
    at: rest.merged_at ?? undefined,
  };
  return {
    number: iid,
    merge: state === "merged" ? merge : undefined,
    open: state === "opened" || state === "locked",
    head: sha,
    ref: `refs/merge-requests/${iid}/head`,
    target: rest.target_branch,
    branch: fork ? undefined : rest.source_branch,
    fork,
    author: rest.author?.username,
    openedAt: rest.created_at,
    statusTarget: current
      ? { sha: head.sha ?? sha, pipeline: { id: head.id, project: head.project_id ?? project } }
      : undefined,
  };
}
