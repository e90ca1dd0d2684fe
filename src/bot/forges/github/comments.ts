import * as z from "zod";
import type { Comments, Suggestions } from "../../core/forge.ts";
import { type GitHubApi, splitName } from "./api.ts";
import { appPayload, isBot, userPayload } from "./payloads.ts";

const comment = z.object({
  id: z.number(),
  body: z.string().default(""),
  user: userPayload.nullish(),
  performed_via_github_app: appPayload.nullish(),
});

type IsOurs = (each: z.infer<typeof comment>) => boolean;

/** A comment may name the app that wrote it, or only that app's bot user. */
export function writtenByApp(id: number, slug: string | undefined): IsOurs {
  return ({ user, performed_via_github_app: via }) => {
    // A person who comments through the app's OAuth flow is "via" the app too.
    if (user && !isBot(user)) return false;
    if (via?.id !== undefined) return via.id === id;
    const name = via?.slug ?? user?.login.replace("[bot]", "");
    return name !== undefined && name === (slug ?? name);
  };
}

export function githubComments(api: GitHubApi, repository: string, identify: () => Promise<IsOurs>): Comments {
  const { issues } = api.rest;
  const repo = splitName(repository);
  return {
    async list(issue_number) {
      const all = await api.paginate(issues.listComments, { ...repo, issue_number, per_page: 100 });
      const comments = z.array(comment).parse(all);
      return comments.length === 0 ? [] : comments.filter(await identify());
    },
    create: async (issue_number, body) => Number((await issues.createComment({ ...repo, issue_number, body })).data.id),
    edit: async (_, comment_id, body) => void (await issues.updateComment({ ...repo, comment_id, body })),
  };
}

export function githubSuggestions(api: GitHubApi, repository: string, identify: () => Promise<IsOurs>): Suggestions {
  const { pulls } = api.rest;
  const repo = splitName(repository);
  return {
    async list(pull_number) {
      const comments = z
        .array(comment)
        .parse(await api.paginate(pulls.listReviewComments, { ...repo, pull_number, per_page: 100 }));
      return comments.length === 0 ? [] : comments.filter(await identify());
    },
    async create({ number, head }, { path, startLine, endLine }, body) {
      const range = startLine < endLine ? { start_line: startLine, start_side: "RIGHT" as const } : {};
      await pulls.createReviewComment({
        ...repo,
        ...range,
        pull_number: number,
        commit_id: head,
        path,
        line: endLine,
        side: "RIGHT",
        body: body("suggestion"),
      });
    },
    remove: async (_, comment_id) => void (await pulls.deleteReviewComment({ ...repo, comment_id })),
  };
}
