import { type EventOf, reviewKey } from "../core/events.ts";
import type { RepositoryClient, RepositoryRole } from "../core/forge.ts";
import { describeError } from "../core/http.ts";
import { upsertComment } from "../review/comment.ts";
import { policyFor, refusalToAccept } from "../settings/policy.ts";
import { forgeOf, type JobContext } from "./context.ts";
import { explanation, help, sentence } from "./replies.ts";

type Comment = EventOf<"comment">;

/** Runs apart from the pull request's own job, so that no plan delays the reaction. */
export async function commentJob(context: JobContext, event: Comment, at: number): Promise<void> {
  const { repository, number, comment, user, command } = event;
  const client = await forgeOf(context, repository).open(repository);
  const role = await client.role(user);
  if (role === "none") return context.log.info({ user: user.name }, "ignored a command: no write access");
  await client
    .react(number, comment)
    .catch((error) => context.log.warn({ error: describeError(error) }, "could not react to a command"));

  const body = await replyTo(context, client, event, role);
  if (body) await upsertComment(client.comments, { number, subject: `reply-${comment}`, body, create: true });
  else {
    const authorizedCommand = { comment, by: user.name, at, command };
    await context.submit({ type: "review", repository, number, again: "visibly", authorizedCommand });
  }
}

/** The answer to a command that starts no plan. */
async function replyTo(
  context: JobContext,
  client: RepositoryClient,
  event: Comment,
  role: RepositoryRole,
): Promise<string | undefined> {
  const { repository, number, user, command } = event;
  switch (command.name) {
    case "plan":
      return undefined;
    case "help":
      return help();
    case "explain":
      return explanation(command.rule);
    case "accept": {
      if (!command.reason) return sentence("Nothing was changed. Say why: `/syncplan accept REASON`.");
      const { author } = await client.pull(number);
      const person = { name: user.name, role, isAuthor: author?.toLowerCase() === user.name.toLowerCase() };
      const refusal = refusalToAccept(policyFor(context.policy, repository.name), person);
      if (refusal) return sentence(`Nothing was changed. ${refusal}`);
      context.log.info({ job: reviewKey(event), user: user.name, reason: command.reason }, "asked to accept");
      return undefined;
    }
  }
}
