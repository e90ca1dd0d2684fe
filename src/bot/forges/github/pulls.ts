import * as z from "zod";
import type { Repository } from "../../core/events.ts";
import { commitId } from "../../core/events.ts";
import type { Pull, RepositoryClient } from "../../core/forge.ts";
import { requireSameRepository, unlessRefused } from "../../core/http.ts";
import type { GitHubApi } from "./api.ts";
import { splitName } from "./api.ts";
import { pullPayload, toPull, userPayload } from "./payloads.ts";

const issueEvents = z.array(z.object({ event: z.string(), commit_id: commitId.nullish() }));
const activity = z.array(z.object({ timestamp: z.string(), actor: userPayload.nullish() }));

type PullReader = Pick<RepositoryClient, "pull" | "openPulls" | "mergedPulls" | "pushers">;

export function githubPulls(api: GitHubApi, { id, name }: Repository): PullReader {
  const repo = splitName(name);
  const { pulls, issues, repos } = api.rest;
  const read = (data: unknown): Pull => {
    const payload = pullPayload.parse(data);
    requireSameRepository(id, payload.base.repo?.id);
    return toPull(payload, name);
  };
  return {
    async pull(number) {
      const pull = read((await pulls.get({ ...repo, pull_number: number })).data);
      if (!pull.merge?.mayBeRebased) return pull;
      // From API version 2026-03-10, only the event names the merge's commit.
      const events = await unlessRefused(
        api.paginate(issues.listEvents, { ...repo, issue_number: number, per_page: 100 }),
      );
      const commit = issueEvents.parse(events ?? []).find(({ event }) => event === "merged")?.commit_id;
      return commit ? { ...pull, merge: { ...pull.merge, commit, mayBeRebased: commit === pull.head } } : pull;
    },
    openPulls: async () => (await api.paginate(pulls.list, { ...repo, state: "open", per_page: 100 })).map(read),
    async mergedPulls() {
      const { data } = await pulls.list({
        ...repo,
        state: "closed",
        sort: "updated",
        direction: "desc",
        per_page: 100,
      });
      return data.map(read).filter(({ merge }) => merge);
    },
    async pushers({ branch, openedAt = "" }) {
      if (!branch) return [];
      const { data } = await repos.listActivities({ ...repo, ref: `refs/heads/${branch}`, per_page: 100 });
      return activity
        .parse(data)
        .flatMap(({ timestamp, actor }) => (actor && timestamp >= openedAt ? actor.login : []));
    },
  };
}
