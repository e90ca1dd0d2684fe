import { runCommand } from "../core/command.ts";
import type { EventOf, Exclusion } from "../core/events.ts";
import { reviewKey } from "../core/events.ts";
import type { RepositoryClient, RepositoryRole } from "../core/forge.ts";
import { describeError, unlessRefused } from "../core/http.ts";
import { sentence } from "../core/replies.ts";
import { upsertComment } from "../review/comment.ts";
import type { Person } from "../settings/accept.ts";
import { exclusionsFor, unmetDemand } from "../settings/accept.ts";
import { policyFor } from "../settings/policy.ts";
import { forgeOf, type JobContext } from "./context.ts";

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

  const reply = async (body: string): Promise<void> =>
    void (await upsertComment(client.comments, { number, subject: `reply-${comment}`, body, create: true }));
  const review = (exclusions?: Exclusion[]): Promise<void> => {
    const authorizedCommand = { comment, by: user.name, at, command, exclusions };
    return context.submit({ type: "review", repository, number, again: "visibly", authorizedCommand });
  };
  return runCommand(command, {
    reply,
    review: () => review(),
    revert: (environment) =>
      context.submit({ type: "revert", repository, number, comment, by: user.name, environment }),
    async accept() {
      const { accept = {} } = policyFor(context.policy, repository.name);
      const person = await personOf(context, client, event, role);
      const demand = await unmetDemand(accept, person);
      if (demand) return reply(sentence(`Nothing was changed. In this repository, accepting needs ${demand}.`));
      return review(await exclusionsFor(accept, person));
    },
  });
}

/** Whoever pushed to a pull request is one of its authors. */
async function personOf(
  context: JobContext,
  client: RepositoryClient,
  event: Comment,
  role: RepositoryRole,
): Promise<Person> {
  const { number, user } = event;
  const pull = await client.pull(number);
  const { pushes = [] } = (await context.tables.states.get(reviewKey(event))) ?? {};
  // A webhook may have been lost.
  const listed = (await unlessRefused(client.pushers(pull))) ?? [];
  const authors = [pull.author, ...pushes.map(({ by }) => by), ...listed];
  return {
    name: user.name,
    role,
    isAuthor: authors.some((name) => name?.toLowerCase() === user.name.toLowerCase()),
    // A team that the forge does not show us has no members.
    isInTeam: async (team) => (await unlessRefused(client.isInTeam(team, user))) ?? false,
  };
}
