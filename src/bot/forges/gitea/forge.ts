import * as z from "zod";
import type { Repository, User } from "../../core/events.ts";
import type { Forge, Pull, RepositoryClient, RepositoryRole } from "../../core/forge.ts";
import { STATUS_NAME } from "../../core/forge.ts";
import type { ForgeOptions } from "../../core/forge-module.ts";
import { requireSameRepository, unlessRefused } from "../../core/http.ts";
import { apiPath, GiteaApi } from "./api.ts";
import { COMMENT_LIMIT, giteaComments } from "./comments.ts";
import { translate, verify } from "./events.ts";
import { giteaLabels } from "./labels.ts";
import { giteaPull, giteaRepository, giteaUser, toPull, toRepository } from "./payloads.ts";
import type { GiteaSettings } from "./settings.ts";

// Gitea lets a pull request merge on the state `warning`, so no state of ours maps to it.
const STATES = { pending: "pending", success: "success", failure: "failure", waiting: "failure", cancelled: "error" };
const ROLES: Readonly<Record<string, RepositoryRole>> = { write: "write", admin: "maintain", owner: "admin" };

const timeline = z.array(z.object({ type: z.string(), user: giteaUser.nullish() })).nullable();

export function giteaForge(settings: GiteaSettings, { fetchFor, hasRepositoryList }: ForgeOptions): Forge {
  const api = new GiteaApi(settings.GITEA_URL, settings.GITEA_TOKEN, fetchFor("gitea"));
  let ownId: number | undefined;
  const identify = async (): Promise<number> => {
    ownId ??= (await api.get("user", giteaUser)).id;
    return ownId;
  };
  return {
    name: "gitea",
    commentLimit: COMMENT_LIMIT,
    pullPrefix: "#",
    verify: async (headers, body) => verify(settings.GITEA_WEBHOOK_SECRET, headers, body),
    translate: (headers, payload) => translate(String(headers["x-gitea-event"]), payload),
    open: async (repository) => client(api, repository, settings, identify),
    async repositories() {
      // A token often reaches more repositories than have our webhook, so only a list of the operator's is swept unasked.
      const all = hasRepositoryList ? await api.list("user/repos", giteaRepository) : [];
      return all.filter(({ archived, permissions }) => !archived && permissions?.push).map(toRepository);
    },
  };
}

async function isInTeam(api: GiteaApi, team: string, user: User): Promise<boolean> {
  const [organization = "", name = ""] = team.split("/");
  const teams = await api.list(apiPath("orgs", organization, "teams"), z.object({ id: z.number(), name: z.string() }));
  const found = teams.find((each) => each.name.toLowerCase() === name.toLowerCase());
  const member = found && (await unlessRefused(api.get(apiPath("teams", found.id, "members", user.name), giteaUser)));
  return member !== undefined;
}

function client(
  api: GiteaApi,
  { id, name, cloneUrl }: Repository,
  { GITEA_URL, GITEA_TOKEN }: GiteaSettings,
  ownId: () => Promise<number>,
): RepositoryClient {
  const path = (...parts: (string | number)[]): string => apiPath("repos", name, ...parts);
  const read = (payload: z.infer<typeof giteaPull>): Pull => {
    requireSameRepository(id, payload.base.repo_id);
    return toPull(payload);
  };
  return {
    comments: giteaComments(api, name, ownId),
    labels: giteaLabels(api, name),
    async remote() {
      // Whoever sets up a hook knows its secret, so an event alone cannot send the token to another host.
      const url = cloneUrl.startsWith(`${GITEA_URL}/`) ? cloneUrl : `${GITEA_URL}/${apiPath(name)}.git`;
      return { url, credential: { username: "syncplan", password: GITEA_TOKEN } };
    },
    current: async () => toRepository(await api.get(apiPath("repositories", id), giteaRepository)),
    pull: async (number) => read(await api.get(path("pulls", number), giteaPull)),
    openPulls: async () => (await api.list(path("pulls"), giteaPull, { state: "open" })).map(read),
    async mergedPulls() {
      const closed = await api.get(`${path("pulls")}?state=closed&sort=recentupdate&limit=50`, z.array(giteaPull));
      return closed.map(read).filter(({ merge }) => merge);
    },
    async pushers({ number }) {
      // With no page named, Gitea sends the whole timeline.
      const entries = await api.get(path("issues", number, "timeline"), timeline);
      return (entries ?? []).flatMap(({ type, user }) => (type === "pull_push" && user ? user.login : []));
    },
    mergeGroups: () => [],
    async role(user) {
      // Gitea sends our own comments back to us, and does not mark an account as a bot.
      if (user.id === (await ownId())) return "none";
      const answer = z.object({ permission: z.string() });
      return ROLES[(await api.get(path("collaborators", user.name, "permission"), answer)).permission] ?? "none";
    },
    isInTeam: (team, user) => isInTeam(api, team, user),
    react: async (_, id) =>
      void (await api.send("POST", path("issues/comments", id, "reactions"), { content: "eyes" })),
    async setStatus(_, statusTarget, { name: context = STATUS_NAME, state, title, url }) {
      const status = { context, state: STATES[state], description: title, target_url: url };
      await api.send("POST", path("statuses", statusTarget.sha), status);
      return { statusTarget };
    },
    writer: {
      async findPull(branch, target) {
        const all = await api.list(path("pulls"), giteaPull, { state: "open", base_branch: target });
        return all.find((each) => each.head.ref === branch && !toPull(each).fork)?.number;
      },
      async openPull({ branch, target, title, body }) {
        return giteaPull.parse(await api.send("POST", path("pulls"), { head: branch, base: target, title, body }))
          .number;
      },
    },
  };
}
