import * as z from "zod";
import type { Comments } from "../../core/forge.ts";
import type { Account } from "./account.ts";
import type { GitLabApi } from "./api.ts";

const notes = z.array(z.object({ id: z.number(), body: z.string(), author: z.unknown().optional() }));

export function gitlabNotes(api: GitLabApi, project: number, own: Account): Comments {
  const { MergeRequestNotes } = api;
  return {
    async list(iid) {
      const ours = [];
      for (const note of notes.parse(await MergeRequestNotes.all(project, iid, { perPage: 100, sort: "asc" }))) {
        if (await own.is(note.author)) ours.push(note);
      }
      return ours;
    },
    async create(iid, body) {
      const { id, author } = await MergeRequestNotes.create(project, iid, body);
      own.learn(author);
      return id;
    },
    edit: async (iid, id, body) => void (await MergeRequestNotes.edit(project, iid, id, { body })),
  };
}
