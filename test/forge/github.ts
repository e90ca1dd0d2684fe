import { createHmac } from "node:crypto";
import pRetry from "p-retry";
import appJwt from "universal-github-app-jwt";
import { apiVersionAt } from "../../src/bot/forges/github/api.ts";
import { githubVariables } from "../../src/bot/forges/github/settings.ts";
import { type Access, apiClient, type Driver } from "./driver.ts";

export function githubDriver({ env, repository, fork, token }: Access): Driver {
  const app = githubVariables.parse(env);
  const headers = (bearer: string) => ({
    authorization: `Bearer ${bearer}`,
    "x-github-api-version": apiVersionAt(new Date()),
  });
  const api = apiClient(app.GITHUB_API_URL, headers, token);
  let repo = `repos/${repository}`;
  let installation: object;

  async function webhook(name: string, payload: object) {
    const body = JSON.stringify({ ...payload, repository: await api("GET", repo), installation });
    const signature = `sha256=${createHmac("sha256", app.WEBHOOK_SECRET).update(body).digest("hex")}`;
    return {
      path: "/api/github/webhooks",
      headers: { "x-github-event": name, "x-hub-signature-256": signature },
      body,
    };
  }

  const pull = (number: number) => api("GET", `${repo}/pulls/${number}`);
  return {
    mergeMethods: ["merge", "squash", "rebase"],
    async prepare() {
      const { token: jwt } = await appJwt({ id: app.APP_ID, privateKey: app.PRIVATE_KEY });
      installation = { id: (await api("GET", `${repo}/installation`, undefined, jwt)).id };
      return async () => {};
    },
    cloneUrl: async (name) => (await api("GET", `repos/${name}`)).clone_url,
    async protect(branch) {
      const required_status_checks = [{ context: "syncplan", integration_id: app.APP_ID }, { context: "tests" }];
      const parameters = { required_status_checks, strict_required_status_checks_policy: false };
      const { id } = await api("POST", `${repo}/rulesets`, {
        ...{ name: branch, target: "branch", enforcement: "active" },
        conditions: { ref_name: { include: [`refs/heads/${branch}`], exclude: [] } },
        rules: [{ type: "required_status_checks", parameters }],
      });
      return () => api("DELETE", `${repo}/rulesets/${id}`);
    },
    passTests: (commit) => api("POST", `${repo}/statuses/${commit}`, { state: "success", context: "tests" }),
    async open({ branch, target, fromFork }) {
      const head = fromFork ? `${fork?.split("/")[0]}:${branch}` : branch;
      return (await api("POST", `${repo}/pulls`, { title: branch, head, base: target })).number;
    },
    stack: (pull_requests) => api("POST", `${repo}/stacks`, { pull_requests }),
    head: async (number) => (await pull(number)).head.sha,
    comments: async (number) => (await api("GET", `${repo}/issues/${number}/comments`)).map(({ body }) => body),
    async merge(number, merge_method) {
      const path = `${repo}/pulls/${number}/merge-async`;
      const { details } = await api("PUT", path, { merge_method });
      return pRetry(async () => {
        const { status } = await api("GET", `${path}/${details.uuid}`);
        if (status === "pending") throw new Error("The merge has not ended.");
        return status === "merged";
      });
    },
    close: async (number) =>
      (await pull(number)).state === "open" && api("PATCH", `${repo}/pulls/${number}`, { state: "closed" }),
    async rename(name) {
      repo = `repos/${(await api("PATCH", repo, { name })).full_name}`;
    },
    pullEvent: async (number) => webhook("pull_request", { action: "edited", pull_request: await pull(number) }),
    async say(number, body, author) {
      const comment = await api("POST", `${repo}/issues/${number}/comments`, { body }, author);
      return webhook("issue_comment", { action: "created", issue: { number, pull_request: {} }, comment });
    },
  };
}
