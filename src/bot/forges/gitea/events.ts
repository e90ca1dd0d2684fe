import { createHmac } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import * as z from "zod";
import { parseCommand } from "../../core/command.ts";
import type { BotEvent } from "../../core/events.ts";
import { pushEvents } from "../../core/events.ts";
import { isSameSecret } from "../../core/secret.ts";
import { giteaRepository, giteaUser, toRepository } from "./payloads.ts";

export function verify(secret: string, headers: IncomingHttpHeaders, body: string): boolean {
  return isSameSecret(String(headers["x-gitea-signature"]), createHmac("sha256", secret).update(body).digest("hex"));
}

const envelope = z.object({ action: z.string().optional(), repository: giteaRepository });
const pullEvent = z.object({
  number: z.number(),
  sender: giteaUser.optional(),
  pull_request: z.object({ head: z.object({ sha: z.string() }) }),
});
const commentEvent = z.object({
  is_pull: z.boolean(),
  issue: z.object({ number: z.number() }),
  comment: z.object({ id: z.number(), body: z.string(), user: giteaUser }),
});

/** Labels, assignees and milestones come under the same event's name. */
const PULL_ACTIONS = ["opened", "synchronized", "edited", "closed", "reopened"];

export function translate(name: string, payload: unknown): BotEvent[] {
  if (!["push", "pull_request", "issue_comment"].includes(name)) return [];
  const { action = "", ...rest } = envelope.parse(payload);
  const repository = toRepository(rest.repository);
  if (name === "push") return pushEvents(repository, z.object({ ref: z.string() }).parse(payload).ref);
  if (name === "pull_request") {
    if (!PULL_ACTIONS.includes(action)) return [];
    const { number, sender, pull_request } = pullEvent.parse(payload);
    const again = action === "reopened" ? "visibly" : undefined;
    const pusher = action === "synchronized" ? sender?.login : undefined;
    return [{ type: "review", repository, number, head: pull_request.head.sha, pusher, again }];
  }
  // Anyone with write access can edit anyone's comment, so only a new one is its author's word.
  if (action !== "created") return [];
  const { is_pull, issue, comment } = commentEvent.parse(payload);
  const command = parseCommand(comment.body);
  if (!command || !is_pull) return [];
  const user = { id: comment.user.id, name: comment.user.login };
  return [{ type: "comment", repository, number: issue.number, comment: comment.id, user, command }];
}
