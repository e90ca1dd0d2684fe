import { z } from "zod";
import { commitId, type EventOf, type Repository } from "../events.ts";
import type { Pull } from "../forge.ts";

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

export const pullPayload = z.object({
  number: z.number(),
  state: z.string().default("open"),
  user: z.object({ login: z.string() }).nullish(),
  head: z.object({ sha: commitId, repo: z.object({ full_name: z.string() }).nullish() }),
  base: z.object({ ref: z.string(), repo: z.object({ full_name: z.string() }).nullish() }),
});

export function toPull({ number, state, user, head, base }: z.infer<typeof pullPayload>, repository: string): Pull {
  const target = base.repo?.full_name ?? repository;
  return {
    number,
    open: state === "open",
    head: head.sha,
    ref: `refs/pull/${number}/head`,
    target: base.ref,
    // A fork that has been deleted is null.
    fork: head.repo === null || (head.repo?.full_name ?? target).toLowerCase() !== target.toLowerCase(),
    author: user?.login,
  };
}

export const mergeGroupPayload = z.object({
  head_sha: commitId,
  head_ref: z.string(),
  base_sha: commitId,
  base_ref: z.string(),
});

/** Only the queue's branch, `gh-readonly-queue/TARGET/pr-NUMBER-BASE`, says which pull request an entry is for. */
export function parseQueueBranch(ref: string): { target: string; number: number; base: string } | undefined {
  const [, target, number, base] = /gh-readonly-queue\/(.+)\/pr-(\d+)-(\w+)$/.exec(ref) ?? [];
  return target && base ? { target, number: Number(number), base } : undefined;
}

export function toGroupEvent(repository: Repository, payload: z.infer<typeof mergeGroupPayload>): EventOf<"review"> {
  const { head_sha: head, base_sha: base, head_ref, base_ref } = payload;
  const branch = (ref: string): string => ref.replace(/^refs\/heads\//, "");
  const group = { head, base, target: branch(base_ref), ref: `refs/heads/${branch(head_ref)}` };
  return { type: "review", repository, number: parseQueueBranch(head_ref)?.number ?? 0, group };
}
