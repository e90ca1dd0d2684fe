import * as z from "zod";
import type { Comments } from "../../core/forge.ts";
import { apiPath, type GiteaApi } from "./api.ts";
import { giteaUser } from "./payloads.ts";

/** Gitea sets no limit, but nobody reads more and its pages get slow. */
export const COMMENT_LIMIT = 200_000;

const comment = z.object({ id: z.number(), body: z.string(), user: giteaUser });

export function giteaComments(api: GiteaApi, repository: string, ownId: () => Promise<number>): Comments {
  const issues = apiPath("repos", repository, "issues");
  return {
    async list(number) {
      const [all, id] = await Promise.all([api.list(`${issues}/${number}/comments`, comment), ownId()]);
      return all.filter(({ user }) => user.id === id);
    },
    create: async (number, body) => comment.parse(await api.send("POST", `${issues}/${number}/comments`, { body })).id,
    edit: async (_, id, body) => void (await api.send("PATCH", `${issues}/comments/${id}`, { body })),
  };
}
