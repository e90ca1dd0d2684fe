import { z } from "zod";
import type { Comments } from "../forge.ts";
import { type Api, splitName } from "./api.ts";

const comment = z.object({
  id: z.number(),
  body: z.string().default(""),
  user: z.object({ login: z.string(), type: z.string().optional() }).nullish(),
  performed_via_github_app: z.object({ id: z.number() }).nullish(),
});

type IsOurs = (each: z.infer<typeof comment>) => boolean;

export function githubComments(api: Api, repository: string, identify: () => Promise<IsOurs>): Comments {
  const { issues } = api.rest;
  const repo = splitName(repository);
  return {
    async list(issue_number) {
      const all = await api.paginate(issues.listComments, { ...repo, issue_number, per_page: 100 });
      return all.length === 0
        ? []
        : z
            .array(comment)
            .parse(all)
            .filter(await identify());
    },
    create: async (issue_number, body) => Number((await issues.createComment({ ...repo, issue_number, body })).data.id),
    edit: async (_, comment_id, body) => void (await issues.updateComment({ ...repo, comment_id, body })),
  };
}
