import type { Comments } from "../core/forge.ts";
import { statusOf } from "../core/http.ts";

export interface CommentUpsert {
  number: number;
  /** Tells this comment from our others on the pull request. */
  subject: "review" | "deploy" | `reply-${number}` | `due-${string}`;
  body: string;
  /** Where it was last time. */
  id?: number;
  /** When false, only a comment that exists is written to. */
  create: boolean;
}

/** Looks before it creates, so it is safe to call again after any failure. Returns the comment's id. */
export async function upsertComment(comments: Comments, posting: CommentUpsert): Promise<number | undefined> {
  const { number, subject, id, create } = posting;
  const marker = `<!-- syncplan:v1 ${subject} -->`;
  const body = `${posting.body.trimEnd()}\n\n${marker}`;
  if (id !== undefined) {
    try {
      await comments.edit(number, id, body);
      return id;
    } catch (error) {
      // Someone deleted it.
      if (statusOf(error) !== 404) throw error;
    }
  }
  const existing = (await comments.list(number)).find((comment) => comment.body.includes(marker));
  if (!existing) return create ? comments.create(number, body) : undefined;
  if (existing.body !== body) await comments.edit(number, existing.id, body);
  return existing.id;
}
