import { createHmac } from "node:crypto";
import pRetry from "p-retry";
import { giteaVariables } from "../../src/bot/forges/gitea/settings.ts";
import { type Access, apiClient, type Driver, settingsLike, unlessNotAllowed } from "./driver.ts";

const SETTINGS = {
  has_pull_requests: true,
  allow_merge_commits: true,
  allow_squash_merge: true,
  allow_rebase: true,
  allow_rebase_explicit: true,
  allow_fast_forward_only_merge: true,
};

export function giteaDriver({ env, repository, fork, token }: Access): Driver {
  const { GITEA_URL, GITEA_WEBHOOK_SECRET } = giteaVariables.parse(env);
  const api = apiClient(`${GITEA_URL}/api/v1`, (own) => ({ authorization: `token ${own}` }), token);
  let repo = `repos/${repository}`;

  async function webhook(name: string, payload: object) {
    const body = JSON.stringify({ ...payload, repository: await api("GET", repo) });
    const signature = createHmac("sha256", GITEA_WEBHOOK_SECRET).update(body).digest("hex");
    return { path: "/api/gitea/webhooks", headers: { "x-gitea-event": name, "x-gitea-signature": signature }, body };
  }

  const pull = (number: number) => api("GET", `${repo}/pulls/${number}`);
  return {
    mergeMethods: ["merge", "squash", "rebase", "rebase-merge", "fast-forward"],
    async prepare() {
      const before = await api("GET", repo);
      await api("PATCH", repo, SETTINGS);
      return () => api("PATCH", repo, settingsLike(SETTINGS, before));
    },
    cloneUrl: async (name) => (await api("GET", `repos/${name}`)).clone_url,
    async protect(rule_name) {
      const checks = { enable_status_check: true, status_check_contexts: ["syncplan", "tests"] };
      await api("POST", `${repo}/branch_protections`, { rule_name, ...checks });
      return () => api("DELETE", `${repo}/branch_protections/${encodeURIComponent(rule_name)}`);
    },
    passTests: (commit) => api("POST", `${repo}/statuses/${commit}`, { state: "success", context: "tests" }),
    async open({ branch, target, fromFork }) {
      const head = fromFork ? `${fork?.split("/")[0]}:${branch}` : branch;
      return (await api("POST", `${repo}/pulls`, { title: branch, head, base: target })).number;
    },
    head: async (number) => (await pull(number)).head.sha,
    comments: async (number) => (await api("GET", `${repo}/issues/${number}/comments`)).map(({ body }) => body),
    merge(number, method) {
      const merge = () =>
        api("POST", `${repo}/pulls/${number}/merge`, { Do: method.replace("forward", "forward-only") });
      // Gitea gives the same status while it is still looking for conflicts.
      const shouldRetry = ({ error }) => /try again later/i.test(error.message);
      return unlessNotAllowed(pRetry(merge, { shouldRetry, minTimeout: 200 }));
    },
    close: async (number) =>
      (await pull(number)).state === "open" && api("PATCH", `${repo}/pulls/${number}`, { state: "closed" }),
    async rename(name) {
      repo = `repos/${(await api("PATCH", repo, { name })).full_name}`;
    },
    pullEvent: async (number) =>
      webhook("pull_request", { action: "edited", number, pull_request: await pull(number) }),
    async say(number, body, author) {
      const comment = await api("POST", `${repo}/issues/${number}/comments`, { body }, author);
      return webhook("issue_comment", { action: "created", is_pull: true, issue: { number }, comment });
    },
  };
}
