import * as z from "zod";
import { parseCommand } from "../../core/command.ts";
import type { BotEvent, Repository } from "../../core/events.ts";
import { pushEvents } from "../../core/events.ts";
import { isBot, mergeGroupPayload, repositoryPayload, toGroupEvent, toRepository, userPayload } from "./payloads.ts";

const envelope = z.object({ repository: repositoryPayload, installation: z.object({ id: z.number() }) });
const pullEvent = z.object({
  action: z.string(),
  sender: userPayload.partial().optional(),
  number: z.number().optional(),
  pull_request: z.object({ number: z.number(), head: z.object({ sha: z.string() }) }).partial(),
});
const commentEvent = z.object({
  issue: z.object({ number: z.number(), pull_request: z.unknown().optional() }),
  comment: z.object({
    id: z.number(),
    body: z.string(),
    user: userPayload,
  }),
});
const checkEvent = z.object({
  head_sha: z.string(),
  pull_requests: z.array(z.object({ number: z.number() })).default([]),
});

type Translate = (repository: Repository, payload: unknown) => BotEvent[];

const pull =
  (again?: "visibly"): Translate =>
  (repository, payload) => {
    const event = pullEvent.parse(payload);
    const { number = z.number().parse(event.number), head } = event.pull_request;
    const pusher = event.action === "synchronize" ? event.sender?.login : undefined;
    return [{ type: "review", repository, number, head: head?.sha, pusher, again }];
  };

const rerun =
  (field: string): Translate =>
  (repository, payload) => {
    const { head_sha: sha, pull_requests } = checkEvent.parse(z.looseObject({}).parse(payload)[field]);
    // The list is empty for a fork and for a merge queue's entry.
    if (pull_requests.length === 0) return [{ type: "commit", repository, sha, again: "visibly" }];
    return pull_requests.map(({ number }) => ({ type: "review", repository, number, again: "visibly" }));
  };

const translations: Record<string, Translate> = {
  "pull_request.opened": pull(),
  "pull_request.synchronize": pull(),
  "pull_request.edited": pull(),
  "pull_request.ready_for_review": pull(),
  "pull_request.stacked": pull(),
  "pull_request.closed": pull(),
  "pull_request.reopened": pull("visibly"),
  "check_run.rerequested": rerun("check_run"),
  "check_suite.rerequested": rerun("check_suite"),
  "merge_group.checks_requested": (repository, payload) => [
    toGroupEvent(repository, z.object({ merge_group: mergeGroupPayload }).parse(payload).merge_group),
  ],
  // Anyone with write access can edit anyone's comment, so only a new one is its author's word.
  "issue_comment.created": (repository, payload) => {
    const { issue, comment } = commentEvent.parse(payload);
    const command = parseCommand(comment.body);
    if (!command || !issue.pull_request || isBot(comment.user)) return [];
    const user = { name: comment.user.login };
    return [{ type: "comment", repository, number: issue.number, comment: comment.id, user, command }];
  },
  push: (repository, payload) => pushEvents(repository, z.object({ ref: z.string() }).parse(payload).ref),
};

export function translate(name: string, payload: unknown): BotEvent[] {
  const { action } = z.object({ action: z.string().optional() }).parse(payload);
  const key = action ? `${name}.${action}` : name;
  if (key === "installation.created" || key === "installation_repositories.added") return [{ type: "sweep" }];
  if (!Object.hasOwn(translations, key)) return [];
  const { repository, installation } = envelope.parse(payload);
  return translations[key]?.(toRepository(repository, installation.id), payload) ?? [];
}
