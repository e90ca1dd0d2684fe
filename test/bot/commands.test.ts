import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { Change } from "./support/double.ts";
import { GitHubDouble } from "./support/github.ts";
import { GitLabDouble } from "./support/gitlab.ts";
import { changes, gitops } from "./support/gitops.ts";
import { cleanEnv, cli, remove, Service, tempDir } from "./support/processes.ts";

const [github, gitlab, dir] = [new GitHubDouble(), new GitLabDouble(), tempDir()];

beforeAll(async () => {
  github.server.post("/api/v3/app-manifests/the-code/conversions", async (_, reply) =>
    reply
      .code(201)
      .send({ id: 7, pem: github.env().PRIVATE_KEY, webhook_secret: "made", html_url: `${github.url}/apps/mine` }),
  );
  await Promise.all([github.start(), gitlab.start()]);
});

afterAll(async () => {
  await Promise.all([github.stop(), gitlab.stop()]);
  remove(dir);
});

function syncplan(args: string[], env: Record<string, string>, cwd = dir) {
  const own = cleanEnv({ SYNCPLAN_CACHE_DIR: join(dir, "cache"), SYNCPLAN_DATA_DIR: join(dir, "data"), ...env });
  return execa(process.execPath, [cli, ...args], { env: own, extendEnv: false, cwd, reject: false, all: true });
}

describe("start-up", () => {
  it.each([
    ["serve", () => ({}), /APP_ID, PRIVATE_KEY, WEBHOOK_SECRET.*GITLAB_TOKEN, GITLAB_WEBHOOK_SECRET/],
    [
      "serve",
      () => ({ ...github.env(), WEBHOOK_SECRET: "", PRIVATE_KEY: "x" }),
      /PRIVATE_KEY: must be.*\nWEBHOOK_SECRET: is not set/,
    ],
    ["serve", () => ({ ...gitlab.env(), GITLAB_WEBHOOK_SECRET: "" }), /GITLAB_WEBHOOK_SECRET: is not set/],
    [
      "serve",
      () => ({ ...github.env(), ...gitlab.env(), APP_ID: "", GITLAB_URL: "127.0.0.1", PORT: "x" }),
      /APP_ID: is not set\nGITLAB_URL: must be a URL.*\nPORT: /,
    ],
    ["worker", () => gitlab.env(), /REDIS_URL: is not set/],
    ["ci", () => ({ GITLAB_CI: "true" }), /CI_MERGE_REQUEST_IID: is not set/],
  ])("%s names what is missing", async (command, env, message) => {
    expect(await syncplan([command], env())).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
  });

  it("loads no forge and no Markdown library for a plan on the terminal", async () => {
    const { project, branch } = gitlab.openPull(gitlab.addProject(gitops), changes.readme);
    const coverage = join(dir, "coverage");
    const run = await syncplan(["plan", "--repo", project.git.dir, "--base", "main", "--head", branch], {
      NODE_V8_COVERAGE: coverage,
    });
    expect(run.exitCode).toBe(0);
    const urls: string[] = readdirSync(coverage).flatMap((file) =>
      JSON.parse(readFileSync(join(coverage, file), "utf8")).result.map(({ url }: { url: string }) => url),
    );
    // A bundle names each of its sources in a comment.
    const loaded = urls
      .filter((url) => url.startsWith("file:"))
      .flatMap((url) => [url, ...(readFileSync(new URL(url), "utf8").match(/^\/\/ \S+\.[cm]?[jt]s$/gm) ?? [])]);
    expect(loaded.join()).toContain("src/report/terminal.ts");
    expect(
      loaded.filter((url) => /src\/bot\/|node_modules\/(probot|@gitbeaker|fastify|bullmq|mdast)/.test(url)),
    ).toEqual([]);
  });

  it("keeps a second process out of the local queue", async () => {
    const first = await new Service(gitlab.env()).start();
    onTestFinished(() => first.dispose());
    const second = await syncplan(["serve"], {
      ...gitlab.env(),
      PORT: "0",
      SYNCPLAN_DATA_DIR: join(first.dir, "data"),
    });
    expect(second.stderr).toContain("another process uses it");
  });
});

it("setup registers a private app from app.yml, and keeps its key from other users", async () => {
  const run = syncplan(["setup", "--url", "https://bot.example.com/", "--org", "acme", "--github-url", github.url], {});
  const page = await new Promise<string>((resolve) =>
    run.stdout.once("data", (text) => resolve(String(text).trim().slice(5))),
  );
  const form = (await (await fetch(page)).text()).replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
  const action = new URL(/action="(.*?)"/.exec(form)?.[1] ?? "");
  const manifest = JSON.parse(/value="(.*)"><button/.exec(form)?.[1] ?? "");
  expect(action.pathname).toBe("/organizations/acme/settings/apps/new");
  expect(manifest).toMatchObject({
    ...github.manifest,
    public: false,
    hook_attributes: { url: "https://bot.example.com/api/github/webhooks" },
  });

  const back = (query: string) => fetch(`${manifest.redirect_url}${query}&code=the-code`, { redirect: "manual" });
  expect((await back("?state=other")).status).toBe(400);
  expect((await back(action.search)).headers.get("location")).toBe(`${github.url}/apps/mine/installations/new`);
  expect((await run).exitCode).toBe(0);

  const file = join(dir, "syncplan.env");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const written = Object.fromEntries(
    readFileSync(file, "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split(/=(.*)/)),
  );
  github.addProject(gitops);
  expect((await syncplan(["doctor"], written)).stdout).toContain("the app has its permissions");
  expect(github.violations).toEqual([]);
});

describe("doctor", () => {
  it("names the GitHub app's missing permissions and events", async () => {
    const { app } = github;
    onTestFinished(() => void Object.assign(github, { app }));
    github.app = { ...app, permissions: { ...app.permissions, checks: "read" }, events: ["pull_request", "push"] };
    const { stdout, exitCode } = await syncplan(["doctor"], github.env());
    expect(stdout).toMatch(/give the app checks: write[\s\S]*subscribe the app to issue_comment, merge_group/);
    expect(exitCode).not.toBe(0);
  });

  it("names GitLab's missing scope and events and its ban on local hooks", async () => {
    gitlab.addProject(gitops);
    gitlab.scopes = ["read_api"];
    gitlab.hooks = [
      { url: "http://127.0.0.1:3000/api/gitlab/webhooks", merge_requests_events: true, push_events: true },
    ];
    const { stdout } = await syncplan(["doctor"], gitlab.env());
    expect(stdout).toMatch(/needs the api scope[\s\S]*note_events, pipeline_events[\s\S]*127\.0\.0\.1 are blocked/);
  });
});

describe("the CI step", () => {
  /** As a runner leaves it: one commit deep, and without the target branch. */
  function checkout({ project, branch, head }: Change) {
    const folder = join(dir, head + project.id);
    execFileSync("git", ["clone", "--quiet", "--depth=1", "--branch", branch, `file://${project.git.dir}`, folder]);
    return folder;
  }

  function inActions(pull: Change, GITHUB_TOKEN: string) {
    const files = { GITHUB_EVENT_PATH: join(dir, "event.json"), GITHUB_STEP_SUMMARY: join(dir, `${pull.head}.md`) };
    writeFileSync(files.GITHUB_EVENT_PATH, JSON.stringify({ pull_request: github.pullJson(pull) }));
    const server = { GITHUB_SERVER_URL: `${github.url}/git`, GITHUB_API_URL: github.env().GITHUB_API_URL };
    return syncplan(
      ["ci"],
      { GITHUB_ACTIONS: "true", GITHUB_REPOSITORY: pull.project.name, GITHUB_TOKEN, ...server, ...files },
      checkout(pull),
    );
  }

  it("keeps one comment in GitHub Actions, and gives its exit code and summary without write access", async () => {
    const pull = github.openPull(github.addProject(gitops), changes.release("1.1.0"));
    expect((await inActions(pull, "ghs_installation_1")).exitCode).toBe(0);
    github.push(pull, changes.deleteClaim("uploads"));
    expect((await inActions(pull, "ghs_installation_1")).exitCode).toBe(1);
    expect(github.botComments(pull)).toEqual([expect.stringContaining("PersistentVolumeClaim `uploads`")]);

    github.push(pull, changes.deleteClaim("archive"));
    expect(await inActions(pull, "ghs_read_only")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("No comment was posted: 403"),
    });
    expect(readFileSync(join(dir, `${pull.head}.md`), "utf8")).toContain("PersistentVolumeClaim `archive`");
    expect(github.violations).toEqual([]);
  });

  it("comments in GitLab CI, and only gates in a merge train", async () => {
    const pull = gitlab.openPull(gitlab.addProject(gitops), changes.deleteClaim("uploads"));
    const { project, number, head } = pull;
    const origin = `${gitlab.url}/${project.name}.git`;
    project.git.commit("refs/heads/main", { ...gitops(origin) }, project.git.tip());
    const env = {
      ...{ GITLAB_CI: "true", GITLAB_TOKEN: gitlab.env().GITLAB_TOKEN, CI_SERVER_URL: gitlab.url, CI_COMMIT_SHA: head },
      ...{ CI_PROJECT_ID: String(project.id), CI_PROJECT_PATH: project.name },
      ...{ CI_MERGE_REQUEST_IID: String(number), CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main" },
    };
    const folder = checkout(pull);
    expect((await syncplan(["ci"], { ...env, CI_MERGE_REQUEST_EVENT_TYPE: "merge_train" }, folder)).exitCode).toBe(1);
    expect(pull.comments).toEqual([]);
    expect((await syncplan(["ci"], env, folder)).exitCode).toBe(1);
    expect(gitlab.botComments(pull)).toEqual([expect.stringContaining("web-prod")]);
  });
});
