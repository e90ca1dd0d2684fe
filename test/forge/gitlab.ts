import pRetry from "p-retry";
import { gitlabVariables } from "../../src/bot/forges/gitlab/settings.ts";
import { type Access, apiClient, type Driver, settingsLike, unlessNotAllowed } from "./driver.ts";

const SETTINGS = {
  only_allow_merge_if_pipeline_succeeds: true,
  allow_merge_on_skipped_pipeline: false,
  merge_method: "merge",
};

export function gitlabDriver({ env, repository, fork = "", token }: Access): Driver {
  const { GITLAB_URL, GITLAB_WEBHOOK_SECRET } = gitlabVariables.parse(env);
  const api = apiClient(`${GITLAB_URL}/api/v4`, (own) => ({ "private-token": own }), token);
  const named = (name: string) => `projects/${encodeURIComponent(name)}`;
  let id: number;
  const project = (path = "") => `projects/${id}${path}`;
  const request = (iid: number, path = "") => project(`/merge_requests/${iid}${path}`);

  async function webhook(object_kind: string, payload: object) {
    const shown = await api("GET", project());
    const body = JSON.stringify({
      object_kind,
      project: { ...shown, git_http_url: shown.http_url_to_repo },
      ...payload,
    });
    return { path: "/api/gitlab/webhooks", headers: { "x-gitlab-token": GITLAB_WEBHOOK_SECRET }, body };
  }

  return {
    mergeMethods: ["merge", "squash", "fast-forward"],
    async prepare() {
      const before = await api("GET", named(repository));
      id = before.id;
      await api("PUT", project(), SETTINGS);
      return () => api("PUT", project(), settingsLike(SETTINGS, before));
    },
    cloneUrl: async (name) => (await api("GET", named(name))).http_url_to_repo,
    // GitLab has one setting for all branches.
    protect: async () => async () => {},
    passTests: (commit, ref) => api("POST", project(`/statuses/${commit}`), { state: "success", name: "tests", ref }),
    async open({ branch, target, fromFork }) {
      const fields = { title: branch, source_branch: branch, target_branch: target, target_project_id: id };
      return (await api("POST", `${fromFork ? named(fork) : project()}/merge_requests`, fields)).iid;
    },
    head: async (iid) => (await api("GET", request(iid))).sha,
    comments: async (iid) => (await api("GET", request(iid, "/notes?per_page=100"))).map(({ body }) => body),
    async merge(iid, method) {
      await api("PUT", project(), { merge_method: method === "fast-forward" ? "ff" : "merge" });
      await pRetry(async () => {
        const { detailed_merge_status: status } = await api("GET", request(iid));
        if (/^(checking|unchecked|preparing)$/.test(status)) throw new Error(`The merge request is still ${status}.`);
      });
      return unlessNotAllowed(api("PUT", request(iid, "/merge"), { squash: method === "squash" }));
    },
    close: async (iid) =>
      (await api("GET", request(iid))).state === "opened" && api("PUT", request(iid), { state_event: "close" }),
    rename: (path) => api("PUT", project(), { path }),
    pullEvent: (iid) => webhook("merge_request", { object_attributes: { iid, action: "update" } }),
    async say(iid, note, author) {
      const made = await api("POST", request(iid, "/notes"), { body: note }, author);
      return webhook("note", { user: made.author, merge_request: { iid }, object_attributes: { id: made.id, note } });
    },
  };
}
