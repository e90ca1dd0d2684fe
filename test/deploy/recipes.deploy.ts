// Runs the GitHub Action with act, and the GitLab template with gitlab-ci-local, against the forges' doubles.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, it } from "vitest";
import type { Change } from "../bot/support/double.ts";
import { GitHubDouble } from "../bot/support/github.ts";
import { GitLabDouble } from "../bot/support/gitlab.ts";
import { changes, gitops } from "../bot/support/gitops.ts";
import { cleanEnv, remove, tempDir } from "../bot/support/processes.ts";
import { GIT_ONLY } from "../support/git-only.ts";

const GITLAB_CI_LOCAL = "gitlab-ci-local@4.63.0";
const [github, gitlab, dir] = [new GitHubDouble(), new GitLabDouble(), tempDir()];
// npm and the runners are not syncplan, and have more than loopback to reach.
const env = cleanEnv({ NODE_OPTIONS: "", npm_config_prefer_offline: "true", SYNCPLAN_CACHE_DIR: join(dir, "cache") });
const run = (cwd: string, program: string, ...args: string[]) =>
  execa(program, args, { cwd, env, extendEnv: false, all: true, reject: false });

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const tarball = join(dir, `syncplan-${version}.tgz`);
/** The owners of the copies of syncplan whose release was asked for. Only acme's can be downloaded. */
const asked: string[] = [];

beforeAll(async () => {
  const asset = `/git/:owner/syncplan/releases/download/v${version}/syncplan-${version}.tgz`;
  github.server.get<{ Params: { owner: string } }>(asset, ({ params: { owner } }, reply) => {
    asked.push(owner);
    return owner === "acme" ? reply.send(readFileSync(tarball)) : reply.code(404).send();
  });
  await Promise.all([github.start(), gitlab.start(), execa("npm", ["pack", "--silent", "--pack-destination", dir])]);
});

afterAll(async () => {
  await Promise.all([github.stop(), gitlab.stop()]);
  remove(dir);
});

/** As a runner leaves it: at the pull request's head, on no branch of the origin's. */
async function checkout({ project, head }: Change) {
  const folder = join(dir, `${project.id}-${head}`);
  await execa("git", ["clone", "--quiet", project.git.dir, folder]);
  await execa("git", ["fetch", "--quiet", "origin", head], { cwd: folder });
  await execa("git", ["switch", "--quiet", "--create", "change", head], { cwd: folder });
  return folder;
}

it.for([
  { what: "a branch, from the built release", owner: "acme", ref: `v${version}`, fork: false, builds: false },
  { what: "a fork, from source at another ref", owner: "acme", ref: "main", fork: true, builds: true },
  { what: "a branch, from source in a private copy", owner: "private", ref: `v${version}`, fork: false, builds: true },
])("the action reviews $what", async ({ owner, ref, fork, builds }) => {
  asked.length = 0;
  const files = fork ? changes.release("1.1.0") : changes.deleteClaim("uploads");
  const pull = github.openPull(github.addProject(gitops), files, { fork });
  const uses = `${owner}/syncplan@${ref}`;
  const [action, event, workflow] = [`${owner}-${ref}`, "event.json", "workflow.yml"].map((name) => join(dir, name));
  const example = readFileSync("examples/ci/github-actions.yml", "utf8");
  expect(example).toContain(`uses: acme/syncplan@v${version}`);
  writeFileSync(workflow, example.replace(`acme/syncplan@v${version}`, uses));
  await execa("git", ["checkout-index", "--all", `--prefix=${action}/`]);
  writeFileSync(event, JSON.stringify({ action: "opened", pull_request: github.pullJson(pull) }));
  const variables = {
    ...GIT_ONLY,
    GITHUB_REPOSITORY: pull.project.name,
    GITHUB_SERVER_URL: `${github.url}/git`,
    GITHUB_API_URL: github.env().GITHUB_API_URL,
  };
  const { exitCode, all } = await run(
    await checkout(pull),
    "act",
    ...["pull_request", "--workflows", workflow, "--eventpath", event],
    ...[
      "--platform",
      "ubuntu-latest=-self-hosted",
      "--action-offline-mode",
      "--no-cache-server",
      "--container-daemon-socket",
      "-",
    ],
    ...["--local-repository", `${github.url}/git/${uses}=${action}`, "--action-cache-path", join(dir, "act")],
    ...["--secret", `GITHUB_TOKEN=${fork ? "ghs_read_only" : "ghs_installation_1"}`],
    ...Object.entries(variables).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
  );
  expect(exitCode, all).toBe(fork ? 0 : 1);
  expect(asked).toEqual(ref === "main" ? [] : [owner]);
  expect(all?.includes("> node build.mjs")).toBe(builds);
  expect(all).toMatch(fork ? /No comment was posted: 403.*1\.1\.0/s : /FAIL/);
  expect(github.botComments(pull)).toEqual(fork ? [] : [expect.stringContaining("PersistentVolumeClaim `uploads`")]);
});

it.for([
  ["a branch", changes.deleteClaim("uploads"), false],
  ["a fork", changes.release("1.1.0"), true],
] as const)("the GitLab template reviews %s, in one pipeline with the project's own tests", async ([, files, fork]) => {
  const include = { local: "syncplan.yml", inputs: { package: tarball } };
  const pipeline = {
    "syncplan.yml": readFileSync("examples/ci/gitlab-ci.yml", "utf8"),
    ".gitlab-ci.yml": JSON.stringify({ include: [include], "own-test": { script: ["echo own test ran"] } }),
  };
  const project = gitlab.addProject((url) => ({ ...gitops(url.replace("/git/", "/")), ...pipeline }));
  const pull = gitlab.openPull(project, files, { fork });
  const folder = await checkout(pull);
  const variables = {
    ...GIT_ONLY,
    // With no container, gitlab-ci-local would still name the folder that the job has in one.
    CI_PROJECT_DIR: folder,
    ...{ CI_PIPELINE_SOURCE: "merge_request_event", CI_SERVER_URL: gitlab.url, GITLAB_CI: "true" },
    ...{ CI_PROJECT_ID: project.id, CI_PROJECT_PATH: project.name, CI_MERGE_REQUEST_IID: pull.number },
    ...{ CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main", CI_MERGE_REQUEST_SOURCE_PROJECT_ID: fork ? 2 : project.id },
    // A fork's pipeline gets none of the project's variables.
    ...(!fork && { GITLAB_TOKEN: gitlab.env().GITLAB_TOKEN }),
  };
  const flags = Object.entries(variables).flatMap(([name, value]) => ["--variable", `${name}=${value}`]);
  const { exitCode, all } = await run(folder, "npx", "--yes", GITLAB_CI_LOCAL, "--force-shell-executor", ...flags);
  expect(exitCode, all).toBe(fork ? 0 : 1);
  expect(all).toContain("own test ran");
  expect(readFileSync(join(folder, "syncplan.md"), "utf8")).toContain("web-prod");
  expect(gitlab.botComments(pull)).toHaveLength(fork ? 0 : 1);
});
