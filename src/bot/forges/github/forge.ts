import * as z from "zod";
import type { Repository } from "../../core/events.ts";
import type { Forge, RepositoryClient, RepositoryRole } from "../../core/forge.ts";
import type { ForgeOptions } from "../../core/forge-module.ts";
import { requireSameRepository, unlessMissing, unlessRefused } from "../../core/http.ts";
import { type GitHubApi, openApp, splitName, tokenApi } from "./api.ts";
import { setCheck } from "./checks.ts";
import { githubComments, githubSuggestions, writtenByApp } from "./comments.ts";
import { translate } from "./events.ts";
import { githubLabels } from "./labels.ts";
import { appPayload, parseQueueBranch, repositoryPayload, toGroupEvent, toRepository } from "./payloads.ts";
import { githubPulls } from "./pulls.ts";
import type { GitHubSettings } from "./settings.ts";

/** GitHub takes 65,536, our marker included. */
export const COMMENT_LIMIT = 65_000;

export async function githubForge(settings: GitHubSettings, { fetchFor, log }: ForgeOptions): Promise<Forge> {
  const probot = await openApp(settings, fetchFor("github"), log);
  const app = await probot.auth();
  // The installations whose token was refused. Probot's cache would otherwise hand that token out for up to an hour.
  const revoked = new Set<string>();
  const install = async (installationId: number): Promise<{ api: GitHubApi; token: string }> => {
    const account = `github/${installationId}`;
    const granted = await app.auth({ type: "installation", installationId, refresh: revoked.delete(account) });
    const { token } = z.object({ token: z.string() }).parse(granted);
    const api = tokenApi(settings.GITHUB_API_URL, token, async (...request) => {
      const response = await fetchFor(account)(...request);
      if (response.status === 401) revoked.add(account);
      return response;
    });
    return { token, api };
  };
  let own: z.infer<typeof appPayload> | undefined;
  // The app's name only tells our comments from those of a bot that copies our marker, so a failed look-up is ignored.
  const slug = async (): Promise<string | undefined> => {
    own ??= await app.rest.apps.getAuthenticated().then(
      ({ data }) => appPayload.safeParse(data).data,
      () => undefined,
    );
    return own?.slug;
  };

  return {
    name: "github",
    commentLimit: COMMENT_LIMIT,
    pullPrefix: "#",
    async verify(headers, body) {
      const signature = headers["x-hub-signature-256"];
      return (
        typeof signature === "string" && signature !== "" && body !== "" && probot.webhooks.verify(body, signature)
      );
    },
    translate: (headers, payload) => translate(String(headers["x-github-event"]), payload),
    open: async (repository) =>
      client(repository, { appId: settings.APP_ID, slug }, await install(z.number().parse(repository.installation))),
    async repositories() {
      const found: Repository[] = [];
      for (const { id, suspended_at } of await app.paginate(app.rest.apps.listInstallations, { per_page: 100 })) {
        if (suspended_at) continue;
        const { api } = await install(Number(id));
        const listed = await unlessRefused(
          api.paginate(api.rest.apps.listReposAccessibleToInstallation, { per_page: 100 }),
        );
        const live = z.array(repositoryPayload).parse(listed ?? []);
        found.push(...live.filter(({ archived }) => !archived).map((each) => toRepository(each, Number(id))));
      }
      return found;
    },
  };
}

function client(
  repository: Repository,
  { appId, slug }: { appId: number; slug(): Promise<string | undefined> },
  { api, token }: { api: GitHubApi; token: string },
): RepositoryClient {
  const { name } = repository;
  const repo = splitName(name);
  const { pulls, repos, reactions, teams } = api.rest;
  return {
    comments: githubComments(api, name, async () => writtenByApp(appId, await slug())),
    suggestions: githubSuggestions(api, name, async () => writtenByApp(appId, await slug())),
    labels: githubLabels(api, name),
    remote: async () => ({ url: repository.cloneUrl, credential: { username: "x-access-token", password: token } }),
    ...githubPulls(api, repository),
    async current() {
      // GitHub redirects from an earlier name.
      const payload = repositoryPayload.parse((await repos.get(repo)).data);
      requireSameRepository(repository.id, payload.id);
      return toRepository(payload, z.number().parse(repository.installation));
    },
    mergeGroups: (tips) =>
      [...tips].flatMap(([head_ref, head_sha]) => {
        const entry = parseQueueBranch(head_ref);
        return entry ? toGroupEvent(repository, { head_ref, head_sha, base_ref: entry.target }) : [];
      }),
    async role({ name: username }) {
      const answer = await unlessRefused(repos.getCollaboratorPermissionLevel({ ...repo, username }));
      return roleOf(answer?.data.permission, answer?.data.role_name);
    },
    async isInTeam(team, { name: username }) {
      const { owner: org, repo: team_slug } = splitName(team);
      const membership = await unlessMissing(teams.getMembershipForUserInOrg({ org, team_slug, username }));
      return membership?.data.state === "active";
    },
    writer: {
      async findPull(branch, base) {
        const { data } = await pulls.list({ ...repo, state: "open", head: `${repo.owner}:${branch}`, base });
        return data.find(({ head }) => head.ref === branch)?.number;
      },
      openPull: async ({ branch: head, target: base, title, body }) =>
        (await pulls.create({ ...repo, head, base, title, body })).data.number,
    },
    react: async (_, comment_id) =>
      void (await reactions.createForIssueComment({ ...repo, comment_id, content: "eyes" })),
    setStatus: async (_, statusTarget, status, open) => ({
      statusTarget,
      id: await setCheck(api, { ...repo, appId, sha: statusTarget.sha }, status, open),
    }),
  };
}

/** `permission` calls a maintainer's role `write`. */
function roleOf(permission: string | undefined, roleName: string | undefined): RepositoryRole {
  if (permission === "admin" || permission === "maintain") return permission;
  if (permission !== "write") return "none";
  return roleName === "maintain" ? "maintain" : "write";
}
