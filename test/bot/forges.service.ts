import { mkdirSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import type { Change } from "./support/double.ts";
import { GitHubDouble } from "./support/github.ts";
import { GitLabDouble } from "./support/gitlab.ts";
import { changes, gitops } from "./support/gitops.ts";
import { lacks, RedisServer, Service } from "./support/processes.ts";
import type { Files } from "./support/repository.ts";
import { patience, World } from "./support/world.ts";

let github: World<GitHubDouble>;
let gitlab: World<GitLabDouble>;

// One service for both forges, with the local queue.
beforeAll(async () => {
  const [hub, lab] = await Promise.all([new GitHubDouble().start(), new GitLabDouble().start()]);
  const service = await new Service({ ...hub.env(), ...lab.env() }).start();
  [github, gitlab] = [new World(hub, service), new World(lab, service)];
});

afterAll(async () => {
  await github.service.dispose();
  await Promise.all([github.forge.stop(), gitlab.forge.stop()]);
});

function enqueue(pull: Change, files: Files) {
  const base_sha = pull.project.git.tip();
  const head_ref = `refs/heads/gh-readonly-queue/main/pr-${pull.number}-${base_sha}`;
  const head_sha = pull.project.git.commit(head_ref, files, base_sha);
  const merge_group = { head_ref, head_sha, base_sha, base_ref: "refs/heads/main" };
  return {
    sha: head_sha,
    event: github.forge.event("merge_group", pull.project, { action: "checks_requested", merge_group }),
  };
}

describe("GitHub", () => {
  it("annotates a finding's source line, and takes both re-run buttons", async () => {
    const pull = await github.open(changes.brokenTemplate);
    expect(github.forge.runsOf(pull.project, pull.head)[0].output.annotations).toContainEqual(
      expect.objectContaining({ path: "chart/templates/deployment.yaml", start_line: 15, annotation_level: "failure" }),
    );
    for (const [name, pull_requests] of [
      ["check_run", [{ number: pull.number }]],
      ["check_suite", []],
    ] as const) {
      await github.send(
        github.forge.event(name, pull.project, {
          action: "rerequested",
          [name]: { head_sha: pull.head, pull_requests },
        }),
      );
      await github.idle();
    }
    expect(github.forge.runsOf(pull.project, pull.head).map(({ conclusion }) => conclusion)).toEqual(
      Array(3).fill("failure"),
    );
  });

  it("sends more annotations than one request takes", async () => {
    const manifest = (i: number) => `{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: removed-api-${i}}}`;
    const pull = await github.open(
      Object.fromEntries(Array.from({ length: 60 }, (_, i) => [`chart/templates/${i}.yaml`, manifest(i)])),
    );
    const [{ conclusion, output }] = github.forge.runsOf(pull.project, pull.head);
    expect(conclusion).toBe("failure");
    expect(new Set(output.annotations?.map(({ path }) => path)).size).toBe(60);
  });

  it("shows a Secret's changed key, and its value nowhere", async () => {
    const secret = (value: string) => ({
      "chart/templates/secret.yaml": `{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: ${value}}}`,
    });
    const project = github.forge.addProject((url) => ({ ...gitops(url), ...secret("old-s3cret") }));
    const pull = await github.open(secret("new-s3cret"), { project });
    const [run] = github.forge.runsOf(project, pull.head);
    const shown = [github.review(pull), JSON.stringify(run), await (await fetch(run.details_url ?? "")).text()];
    for (const text of shown) expect(text).toContain("password");
    expect([...shown, github.service.output].join()).not.toMatch(
      new RegExp(`s3cret|${btoa("new-s3cret").slice(0, 12)}`),
    );
  });

  it("settles the check when every planning process crashes", async () => {
    github.forge.beforeGit = () => {
      for (const pid of github.service.children()) process.kill(pid, "SIGKILL");
      // Ages the dead process's lock, which would otherwise take ten seconds to lapse.
      const mirrors = join(github.service.dir, "data", "mirrors");
      for (const name of readdirSync(mirrors)) if (name.endsWith(".lock")) utimesSync(join(mirrors, name), 0, 0);
      return undefined;
    };
    onTestFinished(() => {
      github.forge.beforeGit = () => undefined;
    });
    const pull = await github.open(changes.release("1.1.0"));
    expect(github.forge.statuses(pull).at(-1)).toEqual({ state: "failure", title: "Not checked: syncplan failed" });
  });

  it("gets past a Git server that fails several requests in a row", async () => {
    let failures = 4;
    github.forge.beforeGit = () => (failures-- > 0 ? Promise.reject(new Error("busy")) : undefined);
    expect(github.states(await github.open(changes.release("1.1.0")))).toEqual(["pending", "success"]);
  });

  it("gets a new token when its own has been revoked", async () => {
    const pull = await github.open(changes.readme);
    let revoked = true;
    github.forge.fault = (request) => {
      revoked &&= !request.includes("/access_tokens");
      return revoked ? "bad-token" : undefined;
    };
    await github.push(pull, changes.release("1.1.0"));
    expect(github.state(pull)).toBe("success");
  });

  it("checks a merge queue's entry, with its pull request's acceptance and no other", async () => {
    const pull = await github.open(changes.deleteClaim("uploads"));
    const outcome = async (files: Files) => {
      const { sha, event } = enqueue(pull, files);
      await github.send(event);
      await github.idle();
      return github.states(pull, sha);
    };
    expect(await outcome(changes.deleteClaim("uploads"))).toEqual(["pending", "failure"]);
    await github.say(pull, "writer", "/syncplan accept intended");
    expect(await outcome(changes.deleteClaim("uploads"))).toEqual(["pending", "success"]);
    expect(await outcome(changes.deleteClaim("archive"))).toEqual(["pending", "failure"]);
    expect(github.forge.botComments(pull)).toHaveLength(1);
  });

  it("lets an acceptance of what was not checked lapse at the next push", async () => {
    const project = github.forge.addProject(gitops);
    const pull = await github.open(changes.unknownPlugin(project.url), { project });
    expect(github.state(pull)).toBe("failure");
    await github.say(pull, "writer", "/syncplan accept read it by hand");
    expect(github.state(pull)).toBe("success");
    await github.push(pull, changes.release("1.1.0"));
    expect(github.state(pull)).toBe("failure");
  });
});

describe("GitLab", () => {
  it("posts on each new head pipeline without planning again", async () => {
    const pull = await gitlab.open(changes.deleteClaim("uploads"));
    const mergeCommit = pull.project.git.commit(`refs/merge-requests/${pull.number}/merge`, {}, pull.head);
    for (const sha of [undefined, mergeCommit]) {
      const { pipeline, event } = gitlab.forge.startPipeline(pull, sha);
      await gitlab.send(event);
      await gitlab.send(event);
      await gitlab.idle();
      expect(pipeline.history.map(({ state }) => state)).toEqual(["failure"]);
    }
  });

  it("settles the pipeline in which it began, when another takes its place in mid-plan", async () => {
    const pull = gitlab.forge.openPull(gitlab.forge.addProject(gitops), changes.release("1.1.0"));
    const [first, release] = [gitlab.forge.startPipeline(pull), gitlab.stallGit()];
    await gitlab.send(gitlab.forge.pullEvent(pull, "opened"));
    await gitlab.reaches(pull, "pending");
    const second = gitlab.forge.startPipeline(pull);
    release();
    await gitlab.idle();
    expect([first, second].map(({ pipeline }) => pipeline.history.at(-1)?.state)).toEqual(["success", "success"]);
  });

  it("posts on the head pipeline though an earlier one refuses every status", async () => {
    const pull = gitlab.forge.openPull(gitlab.forge.addProject(gitops), changes.deleteClaim("uploads"));
    gitlab.forge.startPipeline(pull).pipeline.isBroken = true;
    await gitlab.tell(pull, "opened");
    await gitlab.send(gitlab.forge.startPipeline(pull).event);
    await gitlab.idle();
    expect(gitlab.states(pull)).toEqual(["failure"]);
  });

  it("leaves a branch's pipeline alone once a merge request pipeline is the head", async () => {
    const pull = await gitlab.open(changes.release("1.1.0"));
    const own = gitlab.forge.pipelines.at(-1);
    gitlab.forge.startPipeline(pull, pull.head);
    await gitlab.say(pull, "writer", "/syncplan");
    expect([own?.history.length, gitlab.states(pull)]).toEqual([2, ["pending", "success"]]);
  });

  it("spends one request on a push to an unrelated branch", async () => {
    const { project } = await gitlab.open(changes.readme);
    await gitlab.open(changes.release("1.1.0"), { project });
    const requests = () =>
      gitlab.forge.requests.filter((request) => request.includes(`/projects/${project.id}/`)).length;
    const sweeps = () => gitlab.service.metric('syncplan_queue_jobs{queue="sweeps"}');
    await expect.poll(sweeps, patience).toBe(0);
    const before = requests();
    await gitlab.send(gitlab.forge.pushEvent(project, "unrelated"));
    await expect.poll(sweeps, patience).toBe(0);
    await gitlab.idle();
    expect(requests() - before).toBe(1);
  });

  it("comments though GitLab refuses every status", async () => {
    gitlab.forge.fault = (request) => (request.includes("/statuses/") ? "refusal" : undefined);
    onTestFinished(() => {
      gitlab.forge.fault = () => undefined;
    });
    const pull = await gitlab.open(changes.release("1.1.0"));
    expect(gitlab.states(pull)).toEqual([]);
    expect(gitlab.review(pull)).toContain("web-prod");
  });

  it("asks GitLab where to fetch when an event names another host", async () => {
    const pull = gitlab.forge.openPull(gitlab.forge.addProject(gitops), changes.readme);
    const elsewhere = `${github.forge.url.replace("127.0.0.1", "localhost")}/elsewhere.git`;
    await gitlab.tell({ ...pull, project: { ...pull.project, url: elsewhere } }, "opened");
    expect(gitlab.state(pull)).toBe("success");
    expect(github.forge.requests.join()).not.toContain("elsewhere");
  });
});

it.skipIf(lacks("redis-server"))("sweeps as soon as Redis is back, with or without its data", async () => {
  const [forge, redis] = await Promise.all([new GitHubDouble().start(), new RedisServer().start()]);
  const service = new Service({ ...forge.env(), REDIS_URL: redis.url, SYNCPLAN_DEBOUNCE_SECONDS: "0.1" });
  onTestFinished(async () => void (await Promise.all([service.dispose(), redis.dispose(), forge.stop()])));
  const world = new World(forge, await service.start());
  const sweeps = () => forge.requests.filter((request) => request.includes("/app/installations?")).length;
  await expect.poll(sweeps, patience).toBe(1);

  await redis.dispose();
  await expect.poll(async () => (await fetch(`${service.url}/readyz`)).status, patience).toBe(503);
  const missed = forge.openPull(forge.addProject(gitops), changes.release("1.1.0"));
  mkdirSync(redis.dir);
  await redis.start();
  await world.reaches(missed, "success");
});

describe("after a restart", () => {
  const restart = async (env: Record<string, string>) => {
    await github.service.stop();
    Object.assign(github.service.env, env);
    await github.service.start();
  };

  it("settles a plan that runs out of time, and lets it be accepted for that commit alone", async () => {
    await restart({ SYNCPLAN_PLAN_SECONDS: "0.001" });
    const pull = await github.open(changes.release("1.1.0"));
    expect(github.forge.statuses(pull).at(-1)).toEqual({ state: "failure", title: "Not checked: the plan timed out" });
    await github.say(pull, "writer", "/syncplan accept urgent");
    expect(github.state(pull)).toBe("success");
    await github.push(pull, changes.deleteClaim("uploads"));
    expect(github.state(pull)).toBe("failure");
  });

  it("sweeps up what it missed", async () => {
    for (const { forge } of [github, gitlab]) forge.projects.length = 0;
    const known = await gitlab.open(changes.readme);
    const unseen = github.forge.openPull(github.forge.addProject(gitops), changes.release("1.1.0"));
    const queued = enqueue(unseen, changes.release("1.1.0"));
    gitlab.forge.push(known, changes.deleteClaim("uploads"));
    await restart({ SYNCPLAN_PLAN_SECONDS: "600", SYNCPLAN_SWEEP_SECONDS: "1", SYNCPLAN_DEBOUNCE_SECONDS: "0.1" });
    await github.reaches(unseen, "success");
    await gitlab.reaches(known, "failure");
    await expect.poll(() => github.states(unseen, queued.sha), patience).toEqual(["pending", "success"]);
  });
});
