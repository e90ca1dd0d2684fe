import * as z from "zod";
import type { Comments } from "../../core/forge.ts";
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
