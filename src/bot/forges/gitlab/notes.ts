import * as z from "zod";
import type { Comments, Suggestions } from "../../core/forge.ts";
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

const diffRefs = z.object({
  diff_refs: z.object({ base_sha: z.string(), start_sha: z.string(), head_sha: z.string() }).nullish(),
});

export function gitlabSuggestions(api: GitLabApi, project: number, comments: Comments): Suggestions {
  return {
    // A note on the diff is listed among the others.
    list: comments.list,
    async create({ number, head }, { path, startLine, endLine }, body) {
      const refs = diffRefs.parse(await api.MergeRequests.show(project, number)).diff_refs;
      // GitLab works out the diff of a new commit in the background.
      if (refs?.head_sha !== head) throw new Error("the merge request's diff is not that of its last commit yet");
      const shas = { baseSha: refs.base_sha, startSha: refs.start_sha, headSha: refs.head_sha };
      const position = {
        ...shas,
        positionType: "text" as const,
        oldPath: path,
        newPath: path,
        newLine: String(endLine),
      };
      await api.MergeRequestDiscussions.create(project, number, body(`suggestion:-${endLine - startLine}+0`), {
        position,
      });
    },
    remove: (iid, id) => api.MergeRequestNotes.remove(project, iid, id),
  };
}
