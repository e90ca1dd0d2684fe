import { z } from "zod";
import type { Comments } from "../forge.ts";
import { unlessRefused } from "../http.ts";
import type { Api } from "./api.ts";

const notes = z.array(z.object({ id: z.number(), body: z.string(), author: z.object({ id: z.number() }).nullish() }));

export function gitlabNotes(api: Api, project: number, ownId: () => Promise<number>): Comments {
  const { MergeRequestNotes } = api;
  return {
    async list(iid) {
      const all = notes.parse(await MergeRequestNotes.all(project, iid, { perPage: 100, sort: "asc" }));
      if (all.length === 0) return [];
      // If GitLab will not say who we are, the id that we stored still finds the comment.
      const own = await unlessRefused(ownId());
      return all.filter(({ author }) => author && author.id === own);
    },
    create: async (iid, body) => (await MergeRequestNotes.create(project, iid, body)).id,
    edit: async (iid, id, body) => void (await MergeRequestNotes.edit(project, iid, id, { body })),
  };
}
