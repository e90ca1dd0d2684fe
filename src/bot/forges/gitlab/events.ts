import { createHmac } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import * as z from "zod";
import { parseCommand } from "../../core/command.ts";
import { type BotEvent, commitId, pushEvents, type Repository } from "../../core/events.ts";
import { isSameSecret } from "../../core/secret.ts";

/** The hook's secret token, or a signature by its signing token, which starts with `whsec_`. */
export function verify(secret: string, headers: IncomingHttpHeaders, body: string): boolean {
  if (isSameSecret(String(headers["x-gitlab-token"] ?? ""), secret)) return true;
  const timestamp = Number(headers["webhook-timestamp"]);
  if (!secret.startsWith("whsec_") || !(Math.abs(Date.now() / 1000 - timestamp) < 300)) return false;
  const signature = createHmac("sha256", Buffer.from(secret.slice("whsec_".length), "base64"))
    .update(`${headers["webhook-id"]}.${timestamp}.${body}`)
    .digest("base64");
  return String(headers["webhook-signature"])
    .split(" ")
    .some((given) => isSameSecret(given, `v1,${signature}`));
}

const project = z.object({
  id: z.number(),
  path_with_namespace: z.string(),
  git_http_url: z.string().nullish(),
  git_ssh_url: z.string().nullish(),
  web_url: z.string().nullish(),
  default_branch: z.string().nullish(),
});

export function toRepository(payload: z.infer<typeof project>): Repository {
  return {
    forge: "gitlab",
    id: payload.id,
    name: payload.path_with_namespace,
    cloneUrl: payload.git_http_url ?? "",
    otherUrls: [payload.web_url, payload.git_ssh_url].flatMap((url) => url ?? []),
    defaultBranch: payload.default_branch ?? undefined,
  };
}

const mergeRequest = z.object({ iid: z.number(), target_project_id: z.number().optional() });

const event = z.discriminatedUnion("object_kind", [
  z.object({ object_kind: z.literal("push"), project, ref: z.string().optional() }),
  z.object({
    object_kind: z.literal("merge_request"),
    project,
    user: z.object({ username: z.string() }).nullish(),
    object_attributes: mergeRequest.extend({
      /** Set where the update is a push. */
      oldrev: z.string().nullish(),
      action: z.string().nullish(),
      last_commit: z.object({ id: z.string() }).nullish(),
    }),
  }),
  z.object({
    object_kind: z.literal("note"),
    project,
    user: z.object({ id: z.number().optional(), username: z.string(), bot: z.boolean().optional() }),
    merge_request: mergeRequest.nullish(),
    object_attributes: z.object({
      id: z.number(),
      note: z.string(),
      author_id: z.number().optional(),
      action: z.string().default("create"),
      system: z.boolean().nullish(),
    }),
  }),
  z.object({
    object_kind: z.literal("pipeline"),
    project,
    merge_request: mergeRequest.nullish(),
    object_attributes: z.object({
      id: z.number(),
      sha: commitId,
      source: z.string().nullish(),
      tag: z.boolean().nullish(),
    }),
  }),
]);

export function translate(payload: unknown): BotEvent[] {
  const { object_kind } = z.object({ object_kind: z.string().optional() }).parse(payload);
  if (!event.options.some(({ shape }) => shape.object_kind.value === object_kind)) return [];
  const parsed = event.parse(payload);
  const repository = toRepository(parsed.project);

  switch (parsed.object_kind) {
    case "push":
      return parsed.ref ? pushEvents(repository, parsed.ref) : [{ type: "repository", repository }];
    case "merge_request": {
      const { iid: number, action, last_commit, oldrev } = parsed.object_attributes;
      const again = action === "reopen" ? "visibly" : undefined;
      const pusher = oldrev ? parsed.user?.username : undefined;
      return [{ type: "review", repository, number, head: last_commit?.id, pusher, again }];
    }
    case "note": {
      const { id: comment, note, action, system, author_id } = parsed.object_attributes;
      const command = parseCommand(note);
      // Only a new note counts: GitLab sends an edit in the name of the note's author, whoever made it.
      if (!command || !parsed.merge_request || action !== "create" || system || parsed.user.bot) return [];
      const user = { id: author_id ?? parsed.user.id, name: parsed.user.username };
      return [{ type: "comment", repository, number: parsed.merge_request.iid, comment, user, command }];
    }
    case "pipeline": {
      const { id, sha, source, tag } = parsed.object_attributes;
      if (tag || source === "parent_pipeline") return [];
      const statusTarget = { sha, pipeline: { id, project: repository.id } };
      if (!parsed.merge_request) return [{ type: "commit", repository, sha, statusTarget }];
      // A fork's hook tells of a merge request whose number belongs to another project.
      const { iid: number, target_project_id = repository.id } = parsed.merge_request;
      if (target_project_id !== repository.id) return [];
      // Pass the pipeline on: the API's `head_pipeline` can lag, and nothing else names a merged-results commit.
      return [
        { type: "review", repository, number, statusTarget },
        { type: "recheck", repository, number },
      ];
    }
  }
}
