// What decides a merge on GitHub or on GitLab alone. contract.service.ts has what holds on every forge.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { ArgoDouble } from "./support/argocd.ts";
import type { Change, MergeStyle } from "./support/double.ts";
import { GitHubDouble, type QueuedPull } from "./support/github.ts";
import { GitLabDouble } from "./support/gitlab.ts";
import { changes, claim, gitops } from "./support/gitops.ts";
import { cleanEnv, cli, Service } from "./support/processes.ts";
import type { Files } from "./support/repository.ts";
import { eventually, World } from "./support/world.ts";

const POLICY =
  "repositories: [{match: 'trial/*', reportOnly: true}, {match: 'teams/*', accept: {teams: [acme/leads]}}]";
const STAGE = { "chart/values-stage.yaml": "tag: 1.1.0\n" };
const PROD = { "chart/values-prod.yaml": "tag: 1.1.0\n" };

const argo = new ArgoDouble();
let github: World<GitHubDouble>;
let gitlab: World<GitLabDouble>;

beforeAll(async () => {
  const [hub, lab] = await Promise.all([new GitHubDouble().start(), new GitLabDouble().start(), argo.start()]);
  const SYNCPLAN_POLICY = join(hub.root, "policy.yaml");
  writeFileSync(SYNCPLAN_POLICY, POLICY);
  lab.expiresAt = new Date(Date.now() + 5 * 24 * 3600_000).toISOString().slice(0, 10);
  const settings = {
    SYNCPLAN_POLICY,
    SYNCPLAN_REVERTS: "true",
    SYNCPLAN_WATCH_SECONDS: "0",
    SYNCPLAN_DEBOUNCE_SECONDS: "0.1",
    SYNCPLAN_SWEEP_SECONDS: "3600",
  };
  const [first, second] = await Promise.all([
    new Service({ ...hub.env(), ...settings }).start(),
    new Service({ ...lab.env(), ...argo.env(), ...settings, GITLAB_PROJECTS_WITHOUT_CI: "plain/*" }).start(),
  ]);
  [github, gitlab] = [new World(hub, first), new World(lab, second)];
  for (const forge of [hub, lab]) forge.allowPushes();
});

afterAll(async () => {
  await Promise.all([github.service.dispose(), gitlab.service.dispose()]);
  await Promise.all([github.forge.stop(), gitlab.forge.stop(), argo.server.close()]);
});

async function doctor({ service }: World, env = {}) {
  const options = { env: cleanEnv({ ...service.env, ...env }), extendEnv: false, cwd: service.dir, reject: false };
  return (await execa(process.execPath, [cli, "doctor"], options)).stdout;
}

/** The files that the revert of a merged pull request changes. */
async function reverted(world: World, pull: Change) {
  await world.say(pull, "writer", "/syncplan revert");
  const revert = pull.project.pulls.at(-1);
  expect(world.forge.botComments(pull).at(-1)).toMatch(new RegExp(`Opened the revert as [#!]${revert.number}`));
  return pull.project.git.git(["diff", "--name-only", "main", revert.head]);
}

describe("a GitHub stack", () => {
  function stackOf(lowerFiles: Files, upperFiles: Files) {
    const project = github.forge.addProject(gitops);
    github.forge.requireChecks(project);
    const lower = github.forge.openPull(project, lowerFiles);
    const upper = github.forge.openPull(project, upperFiles, { target: lower.branch, head: lower.head });
    return [lower, upper];
  }

  it("is planned against its base once a pull request joins it, and says whose a finding is", async () => {
    const stack = stackOf(changes.deleteClaim("uploads"), changes.release("1.1.0"));
    const [lower, upper] = stack;
    await github.tell(upper, "opened");
    for (const pull of stack) pull.stack = stack;
    await github.send(
      github.forge.event("pull_request", upper.project, {
        action: "stacked",
        pull_request: github.forge.pullJson(upper),
      }),
    );
    await github.tell(lower, "opened");
    expect(github.review(upper)).toMatch(
      /land on `main` together.*Its own findings: none\. From those below it: `data-loss`/s,
    );
    expect(github.review(lower)).not.toContain("in a stack");
    await github.say(lower, "writer", "/syncplan accept it has moved");
    expect(stack.map((pull) => github.forge.mayMerge(pull))).toEqual([true, false]);
  });

  it.for(["merge", "squash", "rebase"] as const)("has each pull request reverted alone after a %s", async (style) => {
    const stack = stackOf(STAGE, PROD);
    for (const pull of stack) pull.stack = stack;
    stack[0].project.git.commit("refs/heads/main", changes.readme, stack[0].project.git.tip());
    github.forge.mergeWithStack(stack[1], style);
    expect([await reverted(github, stack[0]), await reverted(github, stack[1])]).toEqual(
      [STAGE, PROD].flatMap(Object.keys),
    );
  });
});

describe("GitHub's merge queue", () => {
  const scratch = {
    "chart/templates/scratch.yaml": `{{ if ne (toString .Values.keep) "false" }}\n${claim("scratch")}{{ end }}\n`,
  };

  /** Each has passed by itself. */
  async function passing(...files: Files[]) {
    const project = github.forge.addProject(gitops);
    github.forge.requireChecks(project);
    const pulls = [];
    for (const each of files) pulls.push(await github.open(each, { project }));
    return pulls;
  }

  async function queueUp(pulls: Change[], isAnnounced = true) {
    const queue: QueuedPull[] = [];
    for (const pull of pulls) {
      const entry = github.forge.enqueue(pull, queue);
      queue.push(entry);
      if (isAnnounced) await github.send(entry.event);
    }
    await github.idle();
    return queue;
  }

  const landed = (queue: QueuedPull[]) =>
    (["ALLGREEN", "HEADGREEN"] as const).map((way) => github.forge.wouldLand(queue, way));

  it("lands no error of an earlier entry under the last one's check", async () => {
    const pulls = await passing({ "chart/values-prod.yaml": "keep: false\n" }, STAGE);
    const { git } = pulls[0].project;
    git.commit("refs/heads/main", scratch, git.tip());
    const queue = await queueUp(pulls);
    expect(landed(queue)).toEqual([[], []]);
    expect(github.forge.runsOf(pulls[0].project, queue[1].sha).at(-1)?.output.summary).toContain("passes by itself");
  });

  it("lands a group whose errors were accepted on their own pull requests", async () => {
    const pulls = await passing(changes.deleteClaim("uploads"), STAGE);
    await github.say(pulls[0], "writer", "/syncplan accept it has moved");
    expect(landed(await queueUp(pulls))).toEqual(Array(2).fill([1, 2]));
  });

  it("finds the commit before an entry in Git, when its webhook was lost", async () => {
    const queue = await queueUp(await passing(scratch, { "chart/values-prod.yaml": "keep: false\n" }), false);
    const [{ pull }, last] = queue;
    await github.send(github.forge.pushEvent(pull.project, "main"));
    await eventually(() =>
      expect(queue.map(({ sha }) => github.states(pull, sha).at(-1))).toEqual(["success", "failure"]),
    );
    expect(github.forge.runsOf(pull.project, last.sha).at(-1)?.output.summary).toContain("`scratch`");
  });
});

describe("GitHub's API", () => {
  it("is always told a version", async () => {
    await github.open(changes.readme);
    expect([...github.forge.apiVersions]).toEqual([expect.stringMatching(/^\d{4}-\d\d-\d\d$/)]);
  });

  it("need not name a merge's commit in the pull request", async () => {
    github.forge.namesMergeCommit = false;
    onTestFinished(() => void Object.assign(github.forge, { namesMergeCommit: true }));
    const pull = github.forge.openPull(github.forge.addProject(gitops), STAGE);
    github.forge.merge(pull, "squash");
    expect(await reverted(github, pull)).toBe("chart/values-stage.yaml");
  });

  it("has its refusal to show a team logged, counted and diagnosed", async () => {
    const pull = await github.open(changes.deleteClaim("uploads"), {
      project: github.forge.addProject(gitops, { owner: "teams" }),
    });
    await github.say(pull, "writer", "/syncplan accept trust me");
    expect(await github.service.metric('syncplan_forge_refusals_total{forge="github",feature="teams"}')).toBe(1);
    expect(github.service.output).toContain('"feature":"teams"');
    expect(await doctor(github)).toContain("give the app members: read");
  });
});

describe("GitLab's pipelines must succeed", () => {
  function mergeRequest(files: Files, { owner = "acme", ...settings } = {}) {
    const project = gitlab.forge.addProject(gitops, { owner });
    Object.assign(gitlab.forge.settingsOf(project), { only_allow_merge_if_pipeline_succeeds: true, ...settings });
    return gitlab.forge.openPull(project, files);
  }

  it.for([
    { ci: "skipped", allowsSkipped: false, files: STAGE, mayMerge: false },
    { ci: "skipped", allowsSkipped: true, files: STAGE, mayMerge: true },
    { ci: "skipped", allowsSkipped: true, files: changes.deleteClaim("uploads"), mayMerge: false },
    { ci: "missing", allowsSkipped: false, files: STAGE, mayMerge: false },
    { ci: "missing", allowsSkipped: true, files: STAGE, mayMerge: false },
  ])(
    "and our status lifts no block: CI $ci, skipped pipelines allowed $allowsSkipped",
    async ({ ci, allowsSkipped, files, mayMerge }) => {
      const pull = mergeRequest(files, { allow_merge_on_skipped_pipeline: allowsSkipped });
      if (ci === "skipped") gitlab.forge.startPipeline(pull, undefined, {});
      await gitlab.tell(pull, "opened");
      expect(gitlab.forge.mayMerge(pull)).toBe(mayMerge);
      expect(gitlab.state(pull)).not.toBe("pending");

      const shown = gitlab.states(pull);
      await gitlab.tell(pull, "retargeted");
      expect(gitlab.states(pull)).toEqual(shown);
      // As Jenkins does, the project's CI reports into the same pipeline.
      gitlab.forge.pipelines.at(-1).jobs.test = "success";
      await gitlab.tell(pull, "retargeted");
      expect([gitlab.forge.mayMerge(pull), gitlab.state(pull)]).toEqual(
        files === STAGE ? [true, "success"] : [false, "failure"],
      );
    },
  );

  it("and syncplan alone may make one succeed where the operator says that there is no CI", async () => {
    const pull = mergeRequest(STAGE, { owner: "plain" });
    await gitlab.tell(pull, "opened");
    expect(gitlab.forge.mayMerge(pull)).toBe(true);
  });
});

describe("GitLab", () => {
  async function deployed(style: MergeStyle, settings = {}) {
    const project = gitlab.forge.addProject(gitops);
    Object.assign(gitlab.forge.settingsOf(project), settings);
    argo.deploy(project);
    const pull = await gitlab.open(STAGE, { project });
    project.git.commit("refs/heads/main", changes.readme, project.git.tip());
    argo.sync("web-stage", await gitlab.merge(pull, style));
    await eventually(() => expect(gitlab.review(pull)).toContain("synced and healthy"));
    await eventually(async () => expect(await gitlab.service.metric('syncplan_queue_jobs{queue="follows"}')).toBe(0));
    return pull;
  }

  it("has a merge followed whose rebased commit it does not name", async () => {
    expect(gitlab.forge.deployStates(await deployed("rebase")).at(-1)).toBe("success");
  });

  it("gets no empty pipeline on a branch that is closed to us, which is logged, counted and diagnosed", async () => {
    const { project } = await deployed("merge", { isForMaintainers: true });
    expect(gitlab.forge.pipelines.filter(({ project_id, ref }) => project_id === project.id && ref === "main")).toEqual(
      [],
    );
    expect(
      await gitlab.service.metric('syncplan_forge_refusals_total{forge="gitlab",feature="deploy-status"}'),
    ).toBeGreaterThan(0);
    expect(gitlab.service.output).toContain("needs the right to merge into it");
    expect(await doctor(gitlab)).toContain(`syncplan/deploy cannot be posted in ${project.name}`);
  });

  it("has a token near its end logged, measured and diagnosed", async () => {
    await eventually(() => expect(gitlab.service.output).toContain("the token expires soon"));
    expect(await gitlab.service.metric("syncplan_token_expiry_timestamp_seconds{")).toBe(
      Date.parse(gitlab.forge.expiresAt) / 1000,
    );
    expect(await doctor(gitlab)).toContain(`✗ GitLab: the token expires on ${gitlab.forge.expiresAt}`);
  });
});

describe.for(["GitHub", "GitLab"])("on %s", (name) => {
  const current = (): World => (name === "GitHub" ? github : gitlab);

  it("a transferred repository has one reviewer, under its new name's policy", async () => {
    const world = current();
    const pull = await world.open(changes.release("1.1.0"), {
      project: world.forge.addProject(gitops, { owner: "trial" }),
    });
    const late = world.forge.pullEvent(pull, "reopened");
    world.forge.rename(pull.project, `acme/moved-${pull.project.id}`);
    await world.push(pull, changes.deleteClaim("uploads"));
    await world.send(late);
    await world.idle();
    expect(world.states(pull)).toEqual(["pending", "failure", "pending", "failure"]);
  });

  it("a branch that was built on another is reverted alone, and again once that revert is closed", async () => {
    const world = current();
    const project = world.forge.addProject(gitops);
    const lower = world.forge.openPull(project, STAGE);
    const upper = world.forge.openPull(project, PROD, { head: lower.head });
    project.git.commit("refs/heads/main", changes.readme, project.git.tip());
    for (const pull of [lower, upper]) world.forge.merge(pull, "rebase");
    expect(await reverted(world, upper)).toBe("chart/values-prod.yaml");
    project.pulls[2].open = false;
    project.git.git(["update-ref", "-d", "refs/heads/syncplan/revert-2"]);
    expect([await reverted(world, upper), project.pulls.length]).toEqual(["chart/values-prod.yaml", 4]);
  });
});
