import * as z from "zod";
import { commitId, type EventOf, type Repository } from "../../core/events.ts";
import type { Pull } from "../../core/forge.ts";

export const repositoryPayload = z.object({
  id: z.number().default(0),
  full_name: z.string(),
  clone_url: z.string(),
  html_url: z.string().nullish(),
  ssh_url: z.string().nullish(),
  default_branch: z.string().optional(),
  archived: z.boolean().optional(),
});

export function toRepository(payload: z.infer<typeof repositoryPayload>, installation: number): Repository {
  return {
    forge: "github",
    id: payload.id,
    name: payload.full_name,
    cloneUrl: payload.clone_url,
    otherUrls: [payload.html_url, payload.ssh_url].flatMap((url) => url ?? []),
    defaultBranch: payload.default_branch,
    installation,
  };
}

const identity = z.object({ full_name: z.string(), id: z.number(), clone_url: z.string() }).partial();
const side = identity.extend({ fork: z.boolean().optional() });

export const pullPayload = z.object({
  number: z.number(),
  state: z.string().default("open"),
  user: z.object({ login: z.string() }).nullish(),
  created_at: z.string().optional(),
  head: z.object({ sha: commitId, ref: z.string().optional(), repo: side.nullish() }),
  base: z.object({ ref: z.string(), repo: side.nullish(), sha: commitId.optional().catch(undefined) }),
  stack: z.object({ base: z.object({ ref: z.string() }) }).nullish(),
  // An open pull request has a commit here too: that of its test merge.
  merge_commit_sha: commitId.nullish(),
  merged: z.boolean().optional(),
  merged_at: z.string().nullish(),
});

export function toPull(payload: z.infer<typeof pullPayload>, repository: string): Pull {
  const { number, state, user, head, base, merge_commit_sha: commit, merged_at: at } = payload;
  const fork = head.repo !== undefined && isFork(head.repo, { full_name: repository, ...base.repo });
  // Merging a pull request of a stack lands it, with all below it, on the stack's base.
  const target = payload.stack?.base.ref ?? base.ref;
  const merge = { commit: commit ?? head.sha, mayBeRebased: !commit, base: base.sha, at: at ?? undefined };
  return {
    number,
    open: state === "open",
    head: head.sha,
    ref: `refs/pull/${number}/head`,
    target,
    below: target === base.ref ? undefined : base.sha,
    branch: fork ? undefined : head.ref,
    fork,
    author: user?.login,
    openedAt: payload.created_at,
    merge: at || payload.merged ? merge : undefined,
  };
}

/** A source that cannot be told from its target counts as a fork, as does one that has been deleted. */
function isFork(source: z.infer<typeof side> | null, target: z.infer<typeof side>): boolean {
  const key = identity.keyof().options.find((each) => source?.[each] !== undefined && target[each] !== undefined);
  return key ? String(source?.[key]).toLowerCase() !== String(target[key]).toLowerCase() : source?.fork !== false;
}

export const userPayload = z.object({ login: z.string(), type: z.string().optional() });

export function isBot({ login, type }: z.infer<typeof userPayload>): boolean {
  return type === "Bot" || login.endsWith("[bot]");
}

export const appPayload = z.object({ id: z.coerce.number(), slug: z.string() }).partial();

export const mergeGroupPayload = z.object({
  head_sha: commitId,
  head_ref: z.string(),
  base_sha: commitId,
  base_ref: z.string(),
});

/** Only the queue's branch, `gh-readonly-queue/TARGET/pr-NUMBER-…`, says which pull request an entry is for. */
export function parseQueueBranch(ref: string): { target: string; number: number } | undefined {
  const [, target, number] = /^(?:refs\/heads\/)?gh-readonly-queue\/(.+)\/pr-(\d+)-\w+$/.exec(ref) ?? [];
  return target ? { target, number: Number(number) } : undefined;
}

export function toGroupEvent(
  repository: Repository,
  payload: Omit<z.infer<typeof mergeGroupPayload>, "base_sha"> & { base_sha?: string },
): EventOf<"review"> {
  const { head_sha: head, base_sha: base, head_ref, base_ref } = payload;
  const branch = (ref: string): string => ref.replace(/^refs\/heads\//, "");
  const group = { head, base, target: branch(base_ref), ref: `refs/heads/${branch(head_ref)}` };
  return { type: "review", repository, number: parseQueueBranch(head_ref)?.number ?? 0, group };
}
