import { createHmac } from "node:crypto";
import { execa } from "execa";
import { fastify } from "fastify";
import { expect, it, onTestFinished } from "vitest";
import type { ForgeDouble } from "./support/double.ts";
import { GitHubDouble } from "./support/github.ts";
import { GitLabDouble } from "./support/gitlab.ts";
import { changes, gitops } from "./support/gitops.ts";
import { cleanEnv, cli, Service } from "./support/processes.ts";
import type { Files } from "./support/repository.ts";
import { eventually } from "./support/world.ts";

type Routes = Record<string, (body: Record<string, string>) => unknown>;

/**
 * The least that a forge could be: a handful of calls with the barest replies, 404 for the rest, and a Git server on
 * another port that has branches only. The full double serves Git and nothing else.
 */
async function bareForge(git: ForgeDouble) {
  await git.start();
  const project = git.addProject(gitops);
  const routes: Routes = {};
  const server = fastify({ forceCloseConnections: true }).all("/*", async ({ method, url, body }, reply) => {
    const route = routes[`${method} ${url.split("?")[0]}`];
    return route ? route(body as Record<string, string>) : reply.code(404).send({ message: "Not Found" });
  });
  const url = await server.listen({ host: "127.0.0.1", port: 0 });
  onTestFinished(async () => void (await Promise.all([server.close(), git.stop()])));
  const comments: { id: number; body: string }[] = [];
  const forge = {
    ...{ project, routes, url, comments, states: [] as string[], head: project.git.tip() },
    push(files: Files) {
      forge.head = project.git.commit("refs/heads/change", files, forge.head);
    },
    /** The first reply is lost, so the service must know its own comment by its author. */
    createComment({ body }: Record<string, string>) {
      comments.push({ id: comments.length + 1, body });
      throw new Error("lost");
    },
    editComment: ({ body }: Record<string, string>) => Object.assign(comments[0], { body }),
  };
  return forge;
}

async function serve(env: Record<string, string>) {
  const service = new Service(env);
  onTestFinished(() => service.dispose());
  return service.start();
}

/** A change, a second push and a command. */
async function expectReviews(
  forge: Awaited<ReturnType<typeof bareForge>>,
  send: { change(): Promise<number>; command(text: string): Promise<number> },
  failure: string,
) {
  const expected: string[] = [];
  const settles = async (sent: Promise<number>, state: string, text: string) => {
    expect(await sent).toBe(200);
    expected.push("pending", state);
    await eventually(() => expect(forge.states).toEqual(expected));
    expect(forge.comments).toEqual([{ id: 1, body: expect.stringContaining(text) }]);
  };
  forge.push(changes.release("1.1.0"));
  await settles(send.change(), "success", "`1.0.0` → `1.1.0`");
  forge.push(changes.deleteClaim("uploads"));
  await settles(send.change(), failure, "PersistentVolumeClaim `uploads`");
  await settles(send.command("/syncplan accept meant"), "success", "Accepted by `writer`");
}

async function doctor(env: Record<string, string>, cwd: string) {
  return (await execa(process.execPath, [cli, "doctor"], { env: cleanEnv(env), extendEnv: false, cwd, reject: false }))
    .stdout;
}

it.each([{ user: { login: "syncplan[bot]", type: "Bot" } }, { performed_via_github_app: { id: "7" } }])(
  "reviews on a bare GitHub whose comments are by %j",
  async (author) => {
    const git = new GitHubDouble();
    const forge = await bareForge(git);
    const { project, states, comments } = forge;
    const repo = `/repos/${project.name}`;
    const note = (state: string) => ({ id: states.push(state) && 1 });
    Object.assign(forge.routes, {
      "POST /app/installations/1/access_tokens": () => ({ token: "ghs_installation_1" }),
      [`GET ${repo}/pulls/1`]: () => ({
        number: 1,
        head: { sha: forge.head, repo: { fork: false } },
        base: { ref: "main" },
      }),
      [`GET ${repo}/issues/1/comments`]: () => comments.map((each) => ({ ...each, ...author })),
      [`POST ${repo}/issues/1/comments`]: forge.createComment,
      [`PATCH ${repo}/issues/comments/1`]: forge.editComment,
      [`POST ${repo}/check-runs`]: () => note("pending"),
      [`PATCH ${repo}/check-runs/1`]: ({ conclusion }) => note(conclusion),
      [`GET ${repo}/collaborators/writer/permission`]: () => ({ permission: "write" }),
    } satisfies Routes);
    const env = { ...git.env(), GITHUB_API_URL: forge.url };
    const service = await serve(env);
    const deliver = (event: string, payload: object) => {
      const repository = { full_name: project.name, clone_url: project.url };
      const body = JSON.stringify({ ...payload, repository, installation: { id: 1 } });
      const signature = `sha256=${createHmac("sha256", env.WEBHOOK_SECRET).update(body).digest("hex")}`;
      const headers = { "x-github-event": event, "x-hub-signature-256": signature };
      return service.deliver({ path: "/api/github/webhooks", headers, body });
    };
    const issue = { number: 1, pull_request: {} };
    const send = {
      change: () => deliver("pull_request", { action: "synchronize", number: 1, pull_request: {} }),
      command: (body: string) =>
        deliver("issue_comment", { action: "created", issue, comment: { id: 9, body, user: { login: "writer" } } }),
    };
    await expectReviews(forge, send, "failure");

    forge.routes["GET /app"] = () => ({ permissions: { ...git.app.permissions, checks: "read" } });
    expect(await doctor(env, service.dir)).toMatch(/give the app checks: write[\s\S]*could not read the app's webhook/);
  },
);

it("reviews on a bare GitLab", async () => {
  const git = new GitLabDouble();
  const forge = await bareForge(git);
  const { project, states, comments } = forge;
  const base = `/api/v4/projects/${project.id}`;
  const author = { username: "syncplan" };
  Object.assign(forge.routes, {
    "GET /api/v4/user": () => author,
    [`GET ${base}/merge_requests/1`]: () => ({ iid: 1, sha: forge.head, target_branch: "main" }),
    [`GET ${base}/merge_requests/1/notes`]: () => comments.map((each) => ({ ...each, author })),
    [`POST ${base}/merge_requests/1/notes`]: forge.createComment,
    [`PUT ${base}/merge_requests/1/notes/1`]: forge.editComment,
    [`GET ${base}/members/all/11`]: () => ({ access_level: 30 }),
  } satisfies Routes);
  const env = { ...git.env(), GITLAB_URL: forge.url };
  const service = await serve(env);
  const deliver = (object_kind: string, payload: object) => {
    forge.routes[`POST ${base}/statuses/${forge.head}`] = ({ state }) => ({ id: states.push(state) });
    const own = { id: project.id, path_with_namespace: project.name, git_http_url: project.url };
    const body = JSON.stringify({ object_kind, project: own, ...payload });
    return service.deliver({
      path: "/api/gitlab/webhooks",
      headers: { "x-gitlab-token": env.GITLAB_WEBHOOK_SECRET },
      body,
    });
  };
  const user = { id: 11, username: "writer" };
  const send = {
    change: () => deliver("merge_request", { object_attributes: { iid: 1 } }),
    command: (note: string) => deliver("note", { user, merge_request: { iid: 1 }, object_attributes: { id: 9, note } }),
  };
  await expectReviews(forge, send, "failed");

  forge.routes["GET /api/v4/personal_access_tokens/self"] = () => ({ scopes: ["read_api"] });
  expect(await doctor(env, service.dir)).toMatch(/needs the api scope[\s\S]*could not list the projects/);
});
