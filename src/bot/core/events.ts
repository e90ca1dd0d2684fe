import * as z from "zod";
import { unique } from "../../util/group.ts";

/** A forge may add fields that only it reads, such as GitHub's installation. They are stored as they are. */
export const repositorySchema = z.looseObject({
  forge: z.string(),
  id: z.number(),
  /** `owner/name`, or a GitLab project's full path. */
  name: z.string(),
  cloneUrl: z.string(),
  /** Its web and SSH addresses, which may name other hosts. */
  otherUrls: z.array(z.string()),
  defaultBranch: z.string().optional(),
});

/** Where a status goes: a commit, and any fields that only its forge reads, such as GitLab's pipeline. */
export const statusTargetSchema = z.looseObject({ sha: z.string() });

const user = z.object({ id: z.number().optional(), name: z.string() });

const command = z.discriminatedUnion("name", [
  z.object({ name: z.literal("plan"), focus: z.string().optional() }),
  z.object({ name: z.literal("accept"), reason: z.string() }),
  z.object({ name: z.literal("explain"), rule: z.string() }),
  z.object({ name: z.literal("revert"), environment: z.string().optional() }),
  z.object({ name: z.literal("help") }),
]);

/** Globs on the blockers that an acceptance leaves out, since the policy does not let that person accept them. */
export const exclusionSchema = z.object({
  environments: z.array(z.string()).optional(),
  rules: z.array(z.string()).optional(),
  why: z.string(),
});

const pullRequest = { repository: repositorySchema, number: z.number() };

/** Asks for a pull request's review. The job reads the pull request from the forge, so events may come in any order. */
const review = z.object({
  type: z.literal("review"),
  ...pullRequest,
  /** The head commit, as the event had it. */
  head: z.string().optional(),
  /** Who pushed that commit. */
  pusher: z.string().optional(),
  /** The target's tip, as a sweep saw it. A review of any other is out of date. */
  tip: z.string().optional(),
  /** The move to `tip` changes something that the review rests on, so the check is pending until the new plan. */
  isOutdated: z.boolean().optional(),
  /** A review against this earlier tip holds for `tip` too: nothing that it rests on has changed in between. */
  equivalentTip: z.string().optional(),
  /** The pull request's entry in a merge queue, which is reviewed in its place. Only a webhook names its `base`. */
  group: z.object({ head: z.string(), base: z.string().optional(), target: z.string(), ref: z.string() }).optional(),
  statusTarget: statusTargetSchema.optional(),
  /** Plan again though the head is the same. `quietly` shows no pending status and posts only what differs. */
  again: z.enum(["visibly", "quietly"]).optional(),
  /** Post the status again without planning: another pull request has written to the same commit. */
  repost: z.boolean().optional(),
  /** A command whose author is allowed to give it. `at` is when its webhook came. */
  authorizedCommand: z
    .object({
      comment: z.number(),
      by: z.string(),
      at: z.number(),
      command,
      exclusions: z.array(exclusionSchema).optional(),
    })
    .optional(),
});

export const eventSchema = z.discriminatedUnion("type", [
  review,
  z.object({ type: z.literal("comment"), ...pullRequest, comment: z.number(), user, command }),
  /** Asks for the review of whichever pull request has this head. */
  z.object({
    type: z.literal("commit"),
    repository: repositorySchema,
    sha: z.string(),
    ...review.pick({ statusTarget: true, again: true }).shape,
  }),
  /** Asks for a review in a few seconds, when the forge's API has caught up with its webhook. */
  z.object({ type: z.literal("recheck"), ...pullRequest }),
  /** Looks for stale reviews in one repository: after a push to `pushedBranch`, or as part of a sweep. */
  z.object({ type: z.literal("repository"), repository: repositorySchema, pushedBranch: z.string().optional() }),
  /** Sent straight after a push to this branch, to set the reviews that it outdates to pending. */
  z.object({ type: z.literal("moved"), repository: repositorySchema, branch: z.string() }),
  z.object({ type: z.literal("sweep") }),
  /** Asks for the next look at the sync of a merged pull request. */
  z.object({ type: z.literal("follow"), ...pullRequest }),
  /** `/syncplan revert`, from someone who is allowed to give it. */
  z.object({
    type: z.literal("revert"),
    ...pullRequest,
    comment: z.number(),
    by: z.string(),
    environment: z.string().optional(),
  }),
]);

export const queuedSchema = z.object({ version: z.literal(2), id: z.string(), at: z.number(), event: eventSchema });

export type Repository = z.infer<typeof repositorySchema>;
export type StatusTarget = z.infer<typeof statusTargetSchema>;
export type Exclusion = z.infer<typeof exclusionSchema>;
export type User = z.infer<typeof user>;
export type SlashCommand = z.infer<typeof command>;
export type BotEvent = z.infer<typeof eventSchema>;
export type EventOf<T extends BotEvent["type"]> = Extract<BotEvent, { type: T }>;
export type Queued<E = BotEvent> = Omit<z.infer<typeof queuedSchema>, "event"> & { event: E };

/** It outlasts a rename and a transfer. The id is 0 where the forge gave none. */
export function repositoryKey({ forge, id, name }: Repository): string {
  return id ? `${forge}/${id}` : `${forge}/0/${name}`;
}

/** A forge redirects from a repository's earlier addresses, so Applications that still name one mean this repository. */
export function withFormerUrls(repository: Repository, former: Repository): Repository {
  const moved = former.name === repository.name ? [] : [former.cloneUrl];
  return { ...repository, otherUrls: unique([...repository.otherUrls, ...former.otherUrls, ...moved]) };
}

export function commitKey(repository: Repository, commit: string): string {
  return `${repositoryKey(repository)}@${commit}`;
}

export function reviewKey({ repository, number, group }: Omit<EventOf<"review">, "type">): string {
  return `${repositoryKey(repository)}#${number}${group ? `@${group.head}` : ""}`;
}

/** The events for a push to `ref`. A tag moves no target branch. */
export function pushEvents(repository: Repository, ref: string): BotEvent[] {
  const pushedBranch = /^refs\/heads\/(.+)/.exec(ref)?.[1];
  return pushedBranch ? [{ type: "repository", repository, pushedBranch }] : [];
}

export const commitId = z.string().regex(/^[0-9a-f]{40,64}$/);
