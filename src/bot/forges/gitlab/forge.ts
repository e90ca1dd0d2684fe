import type { SimpleProjectSchema } from "@gitbeaker/rest";
import * as z from "zod";
import type { Repository } from "../../core/events.ts";
import type { Forge, RepositoryClient, RepositoryRole } from "../../core/forge.ts";
import type { ForgeOptions } from "../../core/forge-module.ts";
import { unlessMissing, unlessRefused } from "../../core/http.ts";
import { matchesRepository } from "../../core/names.ts";
import { type Account, ownAccount } from "./account.ts";
import { type GitLabApi, gitlabApi } from "./api.ts";
import { accessLevels } from "./branches.ts";
import { toRepository, translate, verify } from "./events.ts";
import { gitlabLabels } from "./labels.ts";
import { toPull } from "./merge-request.ts";
import { gitlabNotes, gitlabSuggestions } from "./notes.ts";
import type { GitLabSettings } from "./settings.ts";
import { setStatus } from "./statuses.ts";

/** GitLab takes a million characters, but nobody reads them and its pages get slow. */
export const COMMENT_LIMIT = 200_000;

const pushList = z.array(
  z.object({
    created_at: z.string(),
    author_username: z.string().nullish(),
    push_data: z.object({ ref: z.string().nullish() }).nullish(),
  }),
);

function listedRepository(
  listed: Pick<
    SimpleProjectSchema,
    "id" | "path_with_namespace" | "http_url_to_repo" | "ssh_url_to_repo" | "web_url" | "default_branch"
  >,
): Repository {
  return toRepository({ ...listed, git_http_url: listed.http_url_to_repo, git_ssh_url: listed.ssh_url_to_repo });
}

export function gitlabForge(settings: GitLabSettings, { fetchFor, hasRepositoryList }: ForgeOptions): Forge {
  const api = gitlabApi(settings.GITLAB_URL, settings.GITLAB_TOKEN, fetchFor("gitlab"));
  const own = ownAccount(api);
  return {
    name: "gitlab",
    commentLimit: COMMENT_LIMIT,
    pullPrefix: "!",
    movesStatusTargets: true,
    verify: async (headers, body) => verify(settings.GITLAB_WEBHOOK_SECRET, headers, body),
    translate: (_, payload) => translate(payload),
    open: async (repository) => client(api, repository, settings, own),
    async repositories() {
      // A token often reaches more projects than have our webhook, so only a list of the operator's is swept unasked.
      if (!hasRepositoryList) return [];
      const filter = { minAccessLevel: accessLevels.write, archived: false, perPage: 100 };
      return (await api.Projects.all({ ...filter, membership: true, simple: true })).map(listedRepository);
    },
    async tokenExpiry() {
      const day = (await unlessRefused(api.PersonalAccessTokens.show()))?.expires_at;
      return day ? new Date(day) : undefined;
    },
  };
}

const BOT_NAME = /^((project|group)_\d+_bot|service_account_)/;

function client(api: GitLabApi, repository: Repository, settings: GitLabSettings, own: Account): RepositoryClient {
  const { id: project, cloneUrl } = repository;
  const hasNoCi = matchesRepository(repository.name, settings.GITLAB_PROJECTS_WITHOUT_CI);
  return {
    comments: gitlabNotes(api, project, own),
    suggestions: gitlabSuggestions(api, project, gitlabNotes(api, project, own)),
    labels: gitlabLabels(api, project),
    current: async () => listedRepository(await api.Projects.show(project)),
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
    async mergedPulls() {
      const filter = { projectId: project, state: "merged", orderBy: "updated_at", perPage: 100, maxPages: 1 } as const;
      return (await api.MergeRequests.all(filter)).filter(({ sha }) => sha).map((each) => toPull(each, project));
    },
    async pushers({ branch, openedAt = "" }) {
      const events = branch
        ? await api.Events.all({ projectId: project, action: "pushed", perPage: 100, maxPages: 5 })
        : [];
      return pushList
        .parse(events)
        .filter(({ created_at, push_data }) => push_data?.ref === branch && created_at >= openedAt)
        .flatMap(({ author_username }) => author_username ?? []);
    },
    mergeGroups: () => [],
    async role({ id, name }): Promise<RepositoryRole> {
      if (id === undefined || BOT_NAME.test(name) || (await own.is({ id, username: name }))) return "none";
      const member = await unlessRefused(api.ProjectMembers.show(project, id, { includeInherited: true }));
      const role = (["admin", "maintain", "write"] as const).find(
        (each) => (member?.access_level ?? 0) >= accessLevels[each],
      );
      return role && !(await unlessRefused(api.Users.show(id)))?.bot ? role : "none";
    },
    async isInTeam(group, { id }) {
      const member = id && (await unlessMissing(api.GroupMembers.show(group, id, { includeInherited: true })));
      return member ? member.access_level >= accessLevels.write : false;
    },
    writer: {
      async findPull(sourceBranch, targetBranch) {
        const all = await api.MergeRequests.all({ projectId: project, state: "opened", sourceBranch, targetBranch });
        return all.map((each) => toPull(each, project)).find(({ branch }) => branch === sourceBranch)?.number;
      },
      openPull: async ({ branch, target, title, body: description }) =>
        (await api.MergeRequests.create(project, branch, target, title, { description, removeSourceBranch: true })).iid,
    },
    react: async (iid, note) => void (await api.MergeRequestNoteAwardEmojis.award(project, iid, note, "eyes")),
    setStatus: (pull, statusTarget, status) => setStatus(api, { project, hasNoCi }, pull, statusTarget, status),
  };
}
