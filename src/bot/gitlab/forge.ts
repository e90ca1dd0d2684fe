import { z } from "zod";
import { commitId, type Repository } from "../events.ts";
import type { Forge, Pull, RepositoryClient, Role } from "../forge.ts";
import { type FetchFor, unlessRefused } from "../http.ts";
import type { GitLabSettings } from "../settings.ts";
import { type Api, gitlabApi } from "./api.ts";
import { toRepository, translate, verify } from "./events.ts";
import { gitlabNotes } from "./notes.ts";
import { setStatus } from "./statuses.ts";

/** GitLab takes a million characters, but nobody reads them and its pages get slow. */
export const COMMENT_LIMIT = 200_000;

export const accessLevels = { admin: 50, maintain: 40, write: 30 };

/**
 * A token often reaches more projects than have our webhook. So a project is swept without ever having sent an event
 * only when `named`: when the operator has listed the repositories.
 */
export function gitlabForge(settings: GitLabSettings, fetchFor: FetchFor, named: boolean): Forge {
  const api = gitlabApi(settings.GITLAB_URL, settings.GITLAB_TOKEN, fetchFor("gitlab"));
  let own: number | undefined;
  const ownId = async (): Promise<number> => (own ??= (await api.Users.showCurrentUser()).id);
  return {
    name: "gitlab",
    commentLimit: COMMENT_LIMIT,
    verify: async (headers, body) => verify(settings.GITLAB_WEBHOOK_SECRET, headers, body),
    translate: (_, payload) => translate(payload),
    open: async (repository) => client(api, repository, settings, ownId),
    async repositories() {
      if (!named) return [];
      const filter = { minAccessLevel: accessLevels.write, archived: false, perPage: 100 };
      return (await api.Projects.all({ ...filter, membership: true, simple: true })).map((each) =>
        toRepository({ ...each, git_http_url: each.http_url_to_repo, git_ssh_url: each.ssh_url_to_repo }),
      );
    },
  };
}

const mergeRequest = z.object({
  iid: z.number(),
  state: z.string(),
  sha: commitId,
  source_branch: z.string(),
  target_branch: z.string(),
  // Null once a fork has been deleted.
  source_project_id: z.number().nullish(),
  author: z.object({ username: z.string() }).nullish(),
  head_pipeline: z
    .object({
      id: z.number(),
      sha: z.string().optional(),
      ref: z.string().optional(),
      project_id: z.number().optional(),
    })
    .nullish(),
});

export function toPull(payload: unknown, project: number): Pull {
  const { iid, state, sha, head_pipeline: head, ...rest } = mergeRequest.parse(payload);
  const fork = rest.source_project_id !== undefined && rest.source_project_id !== project;
  // Merged results and merge trains run on a commit of GitLab's making. Any other pipeline must be for the head.
  const current =
    head && ((head.sha ?? sha) === sha || /^refs\/merge-requests\/\d+\/(merge|train)$/.test(head.ref ?? ""));
  return {
    number: iid,
    open: state === "opened" || state === "locked",
    head: sha,
    ref: `refs/merge-requests/${iid}/head`,
    target: rest.target_branch,
    branch: fork ? undefined : rest.source_branch,
    fork,
    author: rest.author?.username,
    place: current
      ? { sha: head.sha ?? sha, pipeline: { id: head.id, project: head.project_id ?? project } }
      : undefined,
  };
}

const BOT_NAME = /^((project|group)_\d+_bot|service_account_)/;

function client(
  api: Api,
  repository: Repository,
  settings: GitLabSettings,
  ownId: () => Promise<number>,
): RepositoryClient {
  const { id: project, cloneUrl } = repository;
  return {
    comments: gitlabNotes(api, project, ownId),
    async remote() {
      // Whoever sets up a hook knows its secret, so an event alone cannot send the token to another host.
      const onOurHost = URL.canParse(cloneUrl) && new URL(cloneUrl).hostname === new URL(settings.GITLAB_URL).hostname;
      const url = onOurHost ? cloneUrl : (await api.Projects.show(project)).http_url_to_repo;
      return { url, credential: { username: "oauth2", password: settings.GITLAB_TOKEN } };
    },
    pull: async (iid) => toPull(await api.MergeRequests.show(project, iid), project),
    async openPulls() {
      const all = await api.MergeRequests.all({ projectId: project, state: "opened", perPage: 100 });
      // One whose branch is gone has no commit.
      return all.filter(({ sha }) => sha).map((each) => toPull(each, project));
    },
    mergeGroups: async () => [],
    async role({ id, name }): Promise<Role> {
      if (id === undefined || BOT_NAME.test(name) || id === (await unlessRefused(ownId()))) return "none";
      const member = await unlessRefused(api.ProjectMembers.show(project, id, { includeInherited: true }));
      const role = (["admin", "maintain", "write"] as const).find(
        (each) => (member?.access_level ?? 0) >= accessLevels[each],
      );
      return role && !(await unlessRefused(api.Users.show(id)))?.bot ? role : "none";
    },
    react: async (iid, note) => void (await api.MergeRequestNoteAwardEmojis.award(project, iid, note, "eyes")),
    setStatus: async (pull, place, status) => ({ place: await setStatus(api, project, pull, place, status) }),
  };
}
