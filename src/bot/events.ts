import { z } from "zod";

export const repositorySchema = z.object({
  forge: z.enum(["github", "gitlab"]),
  id: z.number(),
  /** `owner/name`, or a GitLab project's full path. */
  name: z.string(),
  cloneUrl: z.string(),
  /** Its web and SSH addresses, which may name other hosts. */
  otherUrls: z.array(z.string()),
  defaultBranch: z.string().optional(),
  installation: z.number().optional(),
});

/** Where a status goes: a commit and, on GitLab, one of its pipelines. */
export const placeSchema = z.object({
  sha: z.string(),
  pipeline: z.object({ id: z.number(), project: z.number() }).optional(),
});

const user = z.object({ id: z.number().optional(), name: z.string() });

const command = z.discriminatedUnion("name", [
  z.object({ name: z.literal("plan"), focus: z.string().optional() }),
  z.object({ name: z.literal("accept"), reason: z.string() }),
  z.object({ name: z.literal("explain"), rule: z.string() }),
  z.object({ name: z.literal("help") }),
]);

const about = { repository: repositorySchema, number: z.number() };

/** An event says where to look. What is then done follows from what the forge says, so order does not matter. */
const review = z.object({
  type: z.literal("review"),
  ...about,
  /** The head commit, as the event had it. */
  head: z.string().optional(),
  /** The target's tip, as a sweep saw it. A review of any other is out of date. */
  tip: z.string().optional(),
  /** The pull request's entry in a merge queue, which is reviewed in its place. */
  group: z.object({ head: z.string(), base: z.string(), target: z.string(), ref: z.string() }).optional(),
  place: placeSchema.optional(),
  /** Plan again though the head is the same. `quietly` shows no pending status and posts only what differs. */
  again: z.enum(["visibly", "quietly"]).optional(),
  /** A command whose author is allowed to give it. `at` is when its webhook came. */
  order: z.object({ comment: z.number(), by: z.string(), at: z.number(), command }).optional(),
});

const event = z.discriminatedUnion("type", [
  review,
  z.object({ type: z.literal("comment"), ...about, comment: z.number(), user, command }),
  z.object({
    type: z.literal("commit"),
    repository: repositorySchema,
    sha: z.string(),
    ...review.pick({ place: true, again: true }).shape,
  }),
  z.object({ type: z.literal("recheck"), ...about }),
  z.object({ type: z.literal("repository"), repository: repositorySchema }),
  z.object({ type: z.literal("sweep") }),
]);

export const queuedSchema = z.object({ version: z.literal(1), id: z.string(), at: z.number(), event });

export type Repository = z.infer<typeof repositorySchema>;
export type Place = z.infer<typeof placeSchema>;
export type User = z.infer<typeof user>;
export type Command = z.infer<typeof command>;
export type Event = z.infer<typeof event>;
export type EventOf<T extends Event["type"]> = Extract<Event, { type: T }>;
export type Queued<E = Event> = Omit<z.infer<typeof queuedSchema>, "event"> & { event: E };

export function repositoryKey({ forge, id, name }: Repository): string {
  return `${forge}/${id}/${name}`;
}

export function reviewKey({ repository, number, group }: Omit<EventOf<"review">, "type">): string {
  return `${repositoryKey(repository)}#${number}${group ? `@${group.head}` : ""}`;
}

export const commitId = z.string().regex(/^[0-9a-f]{40,64}$/);
