import * as z from "zod";
import type { Repository } from "../../core/events.ts";
import { commitId } from "../../core/events.ts";
import type { Pull } from "../../core/forge.ts";

export const giteaUser = z.object({ id: z.number(), login: z.string() });

export const giteaRepository = z.object({
  id: z.number(),
  full_name: z.string(),
  clone_url: z.string(),
  html_url: z.string().nullish(),
  ssh_url: z.string().nullish(),
  default_branch: z.string().optional(),
  archived: z.boolean().optional(),
  permissions: z.object({ admin: z.boolean(), push: z.boolean() }).nullish(),
});

export function toRepository(payload: z.infer<typeof giteaRepository>): Repository {
  return {
    forge: "gitea",
    id: payload.id,
    name: payload.full_name,
    cloneUrl: payload.clone_url,
    otherUrls: [payload.html_url, payload.ssh_url].flatMap((url) => url || []),
    defaultBranch: payload.default_branch,
  };
}

export const giteaPull = z.object({
  number: z.number(),
  state: z.string(),
  user: giteaUser.nullish(),
  // The commit is empty once an unmerged branch has been deleted.
  head: z.object({ sha: commitId.or(z.literal("")), ref: z.string(), repo_id: z.number() }),
  base: z.object({ ref: z.string(), repo_id: z.number() }),
  merge_base: commitId.optional().catch(undefined),
  merge_commit_sha: commitId.nullish(),
  merged_at: z.string().nullish(),
});

export function toPull(payload: z.infer<typeof giteaPull>): Pull {
  const { number, head, base, merge_commit_sha: commit } = payload;
  // With the AGit flow, anyone who can read pushes a pull request straight into the repository, with no branch.
  const fork = head.repo_id !== base.repo_id || (payload.state === "open" && !/^(?!refs\/pull\/)./.test(head.ref));
  return {
    number,
    open: payload.state === "open" && head.sha !== "",
    head: head.sha,
    ref: `refs/pull/${number}/head`,
    target: base.ref,
    fork,
    author: payload.user?.login,
    merge: commit ? { commit, base: payload.merge_base, at: payload.merged_at ?? undefined } : undefined,
  };
}
