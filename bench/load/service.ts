// What the service spends on a target that moves, and on the API server: npm run bench:service
import { setTimeout as sleep } from "node:timers/promises";
import type { ForgeDouble, Webhook } from "../../test/bot/support/double.ts";
import { GitHubDouble } from "../../test/bot/support/github.ts";
import { GitLabDouble } from "../../test/bot/support/gitlab.ts";
import { changes, gitops } from "../../test/bot/support/gitops.ts";
import { describeMachine } from "../speed/measure.ts";
import { withService } from "./with-service.ts";

const PULLS = 50;
const MOVES = 10;
const PUSHES = 7;
/** Long enough for the spare API server to start. */
const PAUSE_MS = 5000;

function movingTarget(title: string, forge: ForgeDouble): Promise<void> {
  return withService(forge, {}, async (deliver, service) => {
    const project = forge.addProject(gitops);
    for (let index = 0; index < PULLS; index++) {
      const pull = forge.openPull(project, { "chart/values-stage.yaml": `tag: 2.${index}.0\n` });
      await deliver(forge.pullEvent(pull, "opened"));
    }
    async function report(what: string, times: number, push: (turn: number) => Webhook): Promise<void> {
      const [plans, requests] = [await service.metric("syncplan_reviews_total"), forge.requests.length];
      for (let turn = 0; turn < times; turn++) await deliver(push(turn));
      const planned = (await service.metric("syncplan_reviews_total")) - plans;
      console.log(`| ${title} | ${what} | ${planned} | ${forge.requests.length - requests} |`);
    }
    const move = (files: Record<string, string>): Webhook => {
      project.git.commit("refs/heads/main", files, project.git.tip());
      return forge.pushEvent(project, "main");
    };
    await report("Ten edits of the README", MOVES, (turn) => move({ "README.md": `Edit ${turn}\n` }));
    await report("Ten new images for another Application", MOVES, (turn) =>
      move({ "chart/values-prod.yaml": `tag: 1.${turn + 1}.0\n` }),
    );
    await report("A push to an unrelated branch", 1, () => forge.pushEvent(project, "unrelated"));
  });
}

/** The median time of a plan that has new questions for the API server. */
async function planSeconds(apiServer: "auto" | "off"): Promise<number> {
  const forge = await new GitHubDouble().start();
  return withService(forge, { SYNCPLAN_API_SERVER: apiServer }, async (deliver, service) => {
    const pull = forge.openPull(forge.addProject(gitops), changes.readme);
    await deliver(forge.pullEvent(pull, "opened"));
    const total = () => service.metric("syncplan_plan_duration_seconds_sum");
    const times: number[] = [];
    for (let push = 0; push < PUSHES; push++) {
      await sleep(PAUSE_MS);
      const before = await total();
      const deployment = gitops("")["chart/templates/deployment.yaml"];
      forge.push(pull, { "chart/templates/deployment.yaml": `${deployment}  replicas: ${push + 2}\n` });
      await deliver(forge.pullEvent(pull, "pushed"));
      times.push((await total()) - before);
    }
    return times.sort((a, b) => a - b)[Math.floor(PUSHES / 2)] ?? Number.NaN;
  });
}

console.log(describeMachine());
const [off, on] = [await planSeconds("off"), await planSeconds("auto")];
console.log(`\nA plan takes ${off.toFixed(2)} s without the API server, and ${on.toFixed(2)} s with it.`);
console.log(`\n| Forge | With ${PULLS} open pull requests | Their plans | API requests |\n|---|---|---|---|`);
await movingTarget("GitHub", await new GitHubDouble().start());
await movingTarget("GitLab", await new GitLabDouble().start());
