import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { type GiteaRepository, GiteaServer } from "./support/gitea.ts";
import { changes, gitops } from "./support/gitops.ts";
import { cleanEnv, cli, lacks, Service } from "./support/processes.ts";
import { eventually } from "./support/world.ts";

const POLICY = "repositories: [{match: '**', accept: {restrictions: [{environments: [prod], teams: [acme/leads]}]}}]";

describe.skipIf(lacks("gitea"))("a real Gitea", () => {
  const gitea = new GiteaServer();
  let service: Service;
  let repository: GiteaRepository;

  const reaches = (number: number, state: string) =>
    eventually(async () => expect(await repository.state(number)).toBe(state));
  const says = (number: number, pattern: RegExp) =>
    eventually(async () => expect((await repository.botComments(number)).join("\n")).toMatch(pattern));
  const syncplan = (args: string[], env: Record<string, string>, cwd = service.dir) =>
    execa(process.execPath, [cli, ...args], { env: cleanEnv(env), extendEnv: false, cwd, reject: false });

  beforeAll(async () => {
    await gitea.start();
    service = new Service(gitea.env());
    service.env.SYNCPLAN_POLICY = join(service.dir, "policy.yaml");
    writeFileSync(service.env.SYNCPLAN_POLICY, POLICY);
    repository = await gitea.addRepository("gitops", gitops, { service: (await service.start()).url });
  });

  afterEach(({ task }) => {
    if (task.result?.state === "fail") console.log(service.output.slice(-3000));
  });

  afterAll(() => Promise.all([service?.dispose(), gitea.dispose()]));

  it("blocks a merge, keeps one comment, and takes an acceptance from the right team alone", async () => {
    const { number, branch } = await repository.openPull(changes.release("1.1.0"));
    await reaches(number, "success");
    await repository.commit("author", changes.deleteClaim("uploads"), { branch });
    await reaches(number, "failure");
    expect(await repository.botComments(number)).toEqual([expect.stringContaining("PersistentVolumeClaim `uploads`")]);
    await expect(repository.merge(number, "squash")).rejects.toThrow("required status checks");

    // Gitea shows a team's members only to its members.
    const team = await gitea.api("owner", "POST", "orgs/acme/teams", {
      name: "leads",
      permission: "read",
      units: ["repo.code"],
    });
    for (const member of ["syncplan", "owner"]) await gitea.api("owner", "PUT", `teams/${team.id}/members/${member}`);
    await repository.say("reader", number, "/syncplan accept by a reader");
    const { id } = await repository.say("writer", number, "/syncplan accept by a writer");
    await says(number, /by a writer.*Accepting anything in `prod` needs a member of `acme\/leads`/s);
    await reaches(number, "failure");
    expect(await repository.api("owner", "GET", `issues/comments/${id}/reactions`)).toMatchObject([
      { content: "eyes" },
    ]);

    await repository.say("owner", number, "/syncplan accept by an owner");
    await reaches(number, "success");
    expect(await repository.botComments(number)).toEqual([expect.not.stringContaining("by a reader")]);
  });

  it("holds a fork, and a reader's AGit push, until someone with write access asks", async () => {
    await repository.api("reader", "POST", "forks", {});
    const files = [{ operation: "upload", path: "chart/values-stage.yaml", content: btoa("tag: forked\n") }];
    await gitea.api("reader", "POST", "repos/reader/gitops/contents", { branch: "main", files });
    const { number } = await repository.api("reader", "POST", "pulls", {
      title: "Fork",
      head: "reader:main",
      base: "main",
    });
    await says(number, /waits for a maintainer/);
    await repository.say("writer", number, "/syncplan");
    await says(number, /forked/);

    const clone = join(service.dir, "agit");
    execFileSync("git", ["clone", "--quiet", repository.cloneUrl("reader").replace("acme", "reader"), clone]);
    execFileSync("git", ["push", "--quiet", repository.cloneUrl("reader"), "HEAD:refs/for/main/topic"], {
      cwd: clone,
      stdio: "ignore",
    });
    await says(number + 1, /waits for a maintainer/);
  });

  it("makes the risk's label, and swaps it when the risk changes", async () => {
    const files = (url: string) => ({ ...gitops(url), ".syncplan.yaml": "riskLabel: true\n" });
    const labelled = await gitea.addRepository("labelled", files, { service: service.url });
    const { number, branch } = await labelled.openPull(changes.release("1.1.0"));
    const hasOnly = (name: string) =>
      eventually(async () =>
        expect(await labelled.api("owner", "GET", `issues/${number}/labels`)).toMatchObject([{ name }]),
      );
    await hasOnly("syncplan-risk-medium");
    await labelled.commit("author", changes.release("2.0.0"), { branch });
    await hasOnly("syncplan-risk-high");
  });

  it("refuses a webhook with the wrong signature", async () => {
    const headers = { "x-gitea-event": "push", "x-gitea-signature": "0".repeat(64) };
    expect(await service.deliver({ path: "/api/gitea/webhooks", headers, body: "{}" })).toBe(401);
  });

  it("has its set-up checked by doctor, and is commented on from CI", async () => {
    const bare = await gitea.addRepository("bare", gitops);
    const { number, branch } = await bare.openPull(changes.deleteClaim("uploads"));
    expect((await syncplan(["doctor"], gitea.env())).stdout).toMatch(
      /^(?=.*gitops has its hook)(?=.*gitops requires the check)(?=.*bare has no active hook)/s,
    );
    await bare.api("owner", "PUT", "collaborators/syncplan", { permission: "write" });
    expect((await syncplan(["doctor"], gitea.env())).stdout).toContain("make syncplan an administrator of acme/bare");

    const [clone, GITHUB_EVENT_PATH] = [join(service.dir, "ci"), join(service.dir, "event.json")];
    execFileSync("git", ["clone", "--quiet", "--depth=1", "--branch", branch, bare.cloneUrl("author"), clone]);
    const event = {
      repository: await bare.api("owner", "GET", ""),
      pull_request: await bare.api("owner", "GET", `pulls/${number}`),
    };
    writeFileSync(GITHUB_EVENT_PATH, JSON.stringify(event));
    const runner = { GITEA_ACTIONS: "true", GITHUB_ACTIONS: "true", GITHUB_SERVER_URL: gitea.url, GITHUB_EVENT_PATH };
    const env = { ...runner, GITEA_TOKEN: gitea.env().GITEA_TOKEN, SYNCPLAN_CACHE_DIR: join(service.dir, "cache") };
    for (const _ of [1, 2]) expect((await syncplan(["ci"], env, clone)).exitCode).toBe(1);
    expect(await bare.botComments(number)).toEqual([expect.stringContaining("`uploads`")]);
    expect(service.output).not.toContain(gitea.env().GITEA_TOKEN);
  });
});
