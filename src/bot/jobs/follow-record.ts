import * as z from "zod";
import { forecastSchema } from "../../follow/forecast.ts";
import { progressSchema } from "../../follow/progress.ts";
import { repositorySchema } from "../core/events.ts";

/** What we keep of a merged pull request while its sync is followed. */
export const followSchema = z.object({
  repository: repositorySchema,
  number: z.number(),
  /** The target's tip just after the merge. */
  commit: z.string(),
  /** The target's tip just before it. It is looked up when a later commit first needs it. */
  before: z.string().optional(),
  /** Set while `commit` is only the pull request's head, of which the target may have got a copy. */
  mayBeRebased: z.boolean().optional(),
  mergedAt: z.number(),
  /** Absent until the merge is planned, if it came before its review. */
  forecast: forecastSchema.optional(),
  /** The review's comment, on top of which the table goes. */
  comment: z.object({ id: z.number().optional(), review: z.string() }),
  /** Of each Application that is followed, in the forecast's order. */
  progress: z.array(progressSchema),
  /** For each revision that Argo CD has named: whether it holds the merge. */
  revisions: z.record(z.string(), z.boolean()),
  /** For a later revision and some paths: what it has made of the change to them. */
  survivals: z.record(z.string(), z.enum(["holds", "reverted", "superseded"])).optional(),
  /** Digests of what the forge shows. */
  posted: z.record(z.string(), z.string()),
  /** When the next look is due. A sweep queues one that is long overdue. */
  nextAt: z.number(),
});

export type FollowRecord = z.infer<typeof followSchema>;
