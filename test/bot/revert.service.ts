import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import type { Change } from "./support/double.ts";
import { GitHubDouble } from "./support/github.ts";
import { GitLabDouble } from "./support/gitlab.ts";
import { changes, gitops } from "./support/gitops.ts";
import { Service } from "./support/processes.ts";
import { World } from "./support/world.ts";

const STAGE = { "chart/values-stage.yaml": "tag: 1.1.0\n" };
const PROD = { "chart/values-prod.yaml": "tag: 1.1.0\n" };

describe.concurrent.each([
  ["GitHub", GitHubDouble],
  ["GitLab", GitLabDouble],
])("/syncplan revert on %s", (_, Double) => {
  const it = test.sequential;
  let world: World;

  beforeAll(async () => {
    const forge = await new Double().start();
    const env = { ...forge.env(), SYNCPLAN_REVERTS: "true", SYNCPLAN_DEBOUNCE_SECONDS: "3600" };
    world = new World(forge, await new Service(env).start());
  });

  afterEach(({ task }) => {
    if (task.result?.state === "fail") console.log(world.service.output.slice(-3000));
  });

  afterAll(() => Promise.all([world.service.dispose(), world.forge.stop()]));

  /** Of two commits, with another's commit on the target before it. Nobody has told the service of it. */
  function mergedPull(first = STAGE, second = PROD, style = "squash") {
    const project = world.forge.addProject(gitops);
    const pull = world.forge.openPull(project, first);
    world.forge.push(pull, second);
    if (style !== "fast-forward") project.git.commit("refs/heads/main", { "before.md": "" }, project.git.tip());
    world.forge.merge(pull, style);
    return pull;
  }

  async function reply(pull: Change, command: string) {
    await world.say(pull, "writer", command);
    return world.forge.botComments(pull).at(-1);
  }

  const revertedFiles = ({ project }: Change) =>
    project.git.git(["diff", "--name-only", "main", project.pulls.at(-1).head]).split("\n");
  const branches = ({ project }: Change) => project.git.git(["branch", "--format=%(refname:short)"]).split("\n");

  it("gives the commands while it may not push", async () => {
    const pull = mergedPull();
    expect(await reply(pull, "/syncplan revert")).toMatch(/may not push.*prod and stage.*git revert/s);
    expect([pull.project.pulls.length, branches(pull)]).toEqual([1, ["main"]]);
    world.forge.allowPushes();
  });

  it.for(["merge", "squash", "rebase", "fast-forward"])("opens one pull request after a %s", async (style) => {
    const pull = mergedPull(STAGE, PROD, style);
    const { git, pulls } = pull.project;
    const tip = git.commit("refs/heads/main", { "after.md": "" }, git.tip());
    expect(await reply(pull, "/syncplan revert")).toMatch(/Opened the revert as [#!]2\./);
    expect(revertedFiles(pull)).toEqual(["chart/values-prod.yaml", "chart/values-stage.yaml"]);
    expect([git.tip(), pulls[1].open, world.state(pulls[1])]).toEqual([tip, true, "success"]);
    expect(await reply(pull, "/syncplan revert")).toMatch(/already, as [#!]2\./);
    expect(pulls).toHaveLength(2);
  });

  it("opens no second one when the forge's reply is lost", async () => {
    const pull = mergedPull();
    let lost = 1;
    world.forge.fault = (request) =>
      /POST .*\/(pulls|merge_requests)$/.test(request) && lost-- > 0 ? "lost-reply" : undefined;
    expect(await reply(pull, "/syncplan revert")).toMatch(/[#!]2\./);
    expect([lost, pull.project.pulls.length]).toEqual([0, 2]);
  });

  it("reverts one environment, or says why it cannot", async () => {
    const pull = mergedPull({ ...STAGE, ...changes.readme });
    expect(await reply(pull, "/syncplan revert stag")).toMatch(/no environment called `stag`.*`prod` and `stage`/);
    expect(await reply(pull, "/syncplan revert stage")).toContain("Opened the revert");
    expect(revertedFiles(pull)).toEqual(["chart/values-stage.yaml"]);
    expect(world.review(pull.project.pulls[1])).not.toContain("web-prod");

    const shared = mergedPull(changes.release("1.1.0"), changes.readme);
    expect(await reply(shared, "/syncplan revert stage")).toMatch(
      /only through `chart\/values.yaml`, and so `prod` too/,
    );
    expect(branches(shared)).toEqual(["main"]);
  });

  it("refuses one environment's revert when its file has since come to reach another", async () => {
    const pull = mergedPull(STAGE, changes.readme);
    const { git, url } = pull.project;
    const prod = gitops(url)["apps/prod.yaml"].replace("values-prod", "values-stage");
    git.commit("refs/heads/main", { "apps/prod.yaml": prod }, git.tip());
    expect(await reply(pull, "/syncplan revert stage")).toContain("would also change `web-prod`");
  });

  it("reports a conflict, a branch that is taken, and a change that is gone or not merged", async () => {
    const pull = mergedPull();
    const { git } = pull.project;
    const merge = git.tip();
    git.commit("refs/heads/main", { "chart/values-prod.yaml": "tag: 2.0.0\n" }, merge);
    expect(await reply(pull, "/syncplan revert")).toMatch(/conflicts with later changes to `chart\/values-prod.yaml`/);

    git.commit("refs/heads/main", { "chart/values-prod.yaml": "{}\n", "chart/values-stage.yaml": "{}\n" }, git.tip());
    expect(await reply(pull, "/syncplan revert")).toContain("no longer has that change");

    git.point("refs/heads/main", merge);
    git.point("refs/heads/syncplan/revert-1", merge);
    expect(await reply(pull, "/syncplan revert")).toContain("exists already");
    expect(git.tip("syncplan/revert-1")).toBe(merge);

    expect(await reply(world.forge.openPull(pull.project, changes.readme), "/syncplan revert")).toContain(
      "not been merged",
    );
  });

  it("does nothing for a reader, and only gives the commands unless the operator allows it", async () => {
    const pull = mergedPull();
    await world.say(pull, "reader", "/syncplan revert");
    expect(world.forge.botComments(pull)).toEqual([]);

    await world.service.stop();
    world.service.env.SYNCPLAN_REVERTS = "";
    await world.service.start();
    expect(await reply(pull, "/syncplan revert")).toMatch(/SYNCPLAN_REVERTS.*git revert/s);
    expect(branches(pull)).toEqual(["main"]);
  });
});
