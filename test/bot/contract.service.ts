import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { scenariosFor } from "../forge/contract.ts";
import { githubDriver } from "../forge/github.ts";
import { gitlabDriver } from "../forge/gitlab.ts";
import { Team } from "../forge/team.ts";
import { tokenOf } from "./support/double.ts";
import { GiteaServer } from "./support/gitea.ts";
import { GitHubDouble } from "./support/github.ts";
import { GitLabDouble } from "./support/gitlab.ts";
import { cleanEnv, lacks } from "./support/processes.ts";

const scratch = () => ({ "README.md": "Scratch\n" });

for (const [name, Double, driverFor] of [
  ["GitHub", GitHubDouble, githubDriver],
  ["GitLab", GitLabDouble, gitlabDriver],
] as const) {
  const forge = await new Double().start();
  const [project, fork] = [forge.addProject(scratch), forge.addProject(scratch, { owner: "stranger" })];
  const tokens = { token: tokenOf("maintainer"), secondToken: tokenOf("writer") };
  const access = { env: forge.env(), repository: project.name, fork: fork.name, ...tokens };
  const driver = driverFor(access);

  describe.concurrent(`the contract, on the ${name} double`, () => {
    let team: Team;

    beforeAll(() => {
      forge.allowPushes();
      team = new Team(driver, access);
      return team.start();
    });

    afterAll(() => team.cleanUp().then(() => forge.stop()));

    test.sequential.for(scenariosFor(driver))("$name", ({ run }) => run(team));

    test.sequential("leaves nothing behind, and has sent no malformed request", async () => {
      expect([await team.cleanUp(), forge.violations]).toEqual([[], []]);
      expect([project, fork].map(({ git }) => git.git(["branch", "--format=%(refname:short)"]))).toEqual([
        "main",
        "main",
      ]);
      expect([project.name, project.pulls.filter(({ open }) => open)]).toEqual([access.repository, []]);
    });
  });
}

test.skipIf(lacks("gitea"))(
  "the runner holds a real Gitea to the contract, and leaves it as it was",
  { timeout: 900_000 },
  async () => {
    const gitea = new GiteaServer();
    onTestFinished(() => gitea.dispose());
    const repository = await (await gitea.start()).addRepository("scratch", scratch);
    await repository.api("owner", "POST", "forks", {});
    const bystander = await repository.openPull({ "OTHER.md": "Not the runner's\n" });
    const state = async () => {
      const { updated_at: _, size: __, ...settings } = await repository.api("owner", "GET", "");
      const names = async (path: string) =>
        (await gitea.api("owner", "GET", `repos/${path}`)).map((each) => each.rule_name ?? each.name ?? each.number);
      const lists = [
        "acme/scratch/branches",
        "acme/scratch/branch_protections",
        "acme/scratch/pulls?state=open",
        "owner/scratch/branches",
      ];
      return [settings, await Promise.all(lists.map(names)), await repository.state(bystander.number)];
    };
    const before = await state();

    const people = { FORGE_TOKEN: gitea.tokens.owner ?? "", FORGE_SECOND_TOKEN: gitea.tokens.writer ?? "" };
    const places = { FORGE_REPOSITORY: "acme/scratch", FORGE_FORK: "owner/scratch", FORGE_PAUSE_SECONDS: "0" };
    const env = cleanEnv({ ...gitea.env(), ...people, ...places });
    const { all, exitCode } = await execa("tsx", ["test/forge/run.ts"], {
      env,
      extendEnv: false,
      preferLocal: true,
      all: true,
      reject: false,
    });
    expect(all).toMatch(/^(ok .*\n){11}Gitea: 0 of the scenarios differ/);
    expect([exitCode, await state()]).toEqual([0, before]);
  },
);
