// The load and fault run: npm run bench:load -- [local|redis]. It exits 1 if any pull request ends up wrong.
import { availableParallelism, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { fastify } from "fastify";
import { ArgoDouble } from "../../test/bot/support/argocd.ts";
import { GitHubDouble } from "../../test/bot/support/github.ts";
import { changes, gitops } from "../../test/bot/support/gitops.ts";
import { Cluster } from "./cluster.ts";
import { INSTALLATIONS, isRight, PULLS, random, traffic, WEBHOOKS } from "./traffic.ts";

const WEBHOOKS_PER_SECOND = 20;
const PATIENCE_MS = 15 * 60_000;

async function run(mode: string) {
  const next = random(1);
  const forge = await new GitHubDouble().start();
  const { pulls, steps } = traffic(forge, next);
  const argo = await new ArgoDouble().start();
  const followed = forge.openPull(forge.addProject(gitops), changes.release("1.1.0"));
  argo.deploy(followed.project);
  // A registry that has every image.
  const registry = fastify({ forceCloseConnections: true }).get("/*", async () => ({}));
  const { host } = new URL(await registry.listen({ host: "127.0.0.1", port: 0 }));
  const features = {
    ...{ SYNCPLAN_API_SERVER: "", SYNCPLAN_REVERTS: "true", SYNCPLAN_SCHEMAS: forge.root },
    ...{ SYNCPLAN_VERIFY_IMAGES: "true", SYNCPLAN_REGISTRY_MIRRORS: `registry.example.com=${host}` },
    SYNCPLAN_ALLOWED_SOURCES: "127.0.0.1",
  };
  const env = { ...forge.env(), ...argo.env(), ...features, SYNCPLAN_SWEEP_SECONDS: "30" };
  const cluster = await new Cluster(mode, env).start();
  try {
    let faults = 0;
    forge.fault = () => {
      if (next() >= 0.1) return undefined;
      return (["error", "lost-reply", "rate-limit"] as const)[faults++ % 3];
    };
    forge.beforeGit = () => (next() < 0.05 ? Promise.reject(new Error("busy")) : undefined);
    await cluster.server.deliver(forge.pullEvent(followed, "opened"));
    const memoryAtStart = cluster.memory();
    const started = performance.now();

    const answers: { ms: number | null; cold: boolean }[] = [];
    const sender = new Worker(new URL("sender.js", import.meta.url)).on("message", (each) => answers.push(each));
    const pending: Promise<unknown>[] = [];
    for (const [index, step] of steps.entries()) {
      if (index % 200 === 100) pending.push(cluster.killWorker());
      if (index === 200) pending.push(cluster.fillDisk("temporary"));
      if (index === 330) forge.rename(pulls[0].pull.project, "acme/renamed");
      if (index === 400) {
        // Its webhook is never sent.
        const commit = forge.merge(followed, "squash");
        for (const name of ["web-stage", "web-prod"]) argo.sync(name, commit);
      }
      if (index === 780) pending.push(cluster.fillDisk("data"));
      if (index === 550) pending.push(cluster.restartRedis());
      sender.postMessage({ url: cluster.server.url, cold: cluster.isCold, ...step() });
      await sleep(1000 / WEBHOOKS_PER_SECOND);
    }
    await Promise.all(pending);
    const load = loadavg()[0];
    while (answers.length < WEBHOOKS) await sleep(100);
    await sender.terminate();

    const right = () => pulls.filter((each) => isRight(forge, each)).length;
    const isFollowed = () => forge.deployStates(followed).at(-1) === "success";
    while ((right() < PULLS || !isFollowed() || (await cluster.busy())) && performance.now() - started < PATIENCE_MS)
      await sleep(1000);

    const times = (some: typeof answers) => some.flatMap(({ ms }) => ms ?? []).sort((a, b) => a - b);
    const [replies, warm] = [times(answers), times(answers.filter(({ cold }) => !cold))];
    const percentile = (share: number, of = replies) => of[Math.ceil(of.length * share) - 1].toFixed(0);
    const leftPending = forge.runs.filter(({ status }) => status !== "completed").length;
    const result = {
      queue: mode,
      traffic: `${WEBHOOKS} webhooks, ${PULLS} pull requests, ${INSTALLATIONS} installations`,
      "one comment and the right status": `${right()} of ${PULLS}`,
      "a merge followed to its end": isFollowed(),
      "check runs left pending": leftPending,
      "webhooks lost to outages": WEBHOOKS - replies.length,
      "forge requests": `${forge.requests.length}, of which ${faults} failed and ${forge.violations.length} were invalid`,
      SIGKILLs: cluster.kills,
      "reply in ms": `median ${percentile(0.5)}, p99 ${percentile(0.99)}, p99 once warm ${percentile(0.99, warm)}`,
      "memory in MB, start": memoryAtStart,
      "memory in MB, end": cluster.memory(),
      seconds: Math.round((performance.now() - started) / 1000),
      machine: `${availableParallelism()} cores, load average ${load.toFixed(1)}`,
    };
    console.log(JSON.stringify(result, null, 2));
    if (right() < PULLS || !isFollowed() || leftPending > 0 || forge.violations.length > 0) process.exitCode = 1;
  } finally {
    await cluster.dispose();
    await Promise.all([forge.stop(), argo.server.close(), registry.close()]);
  }
}

const modes = process.argv.slice(2);
for (const mode of modes.length > 0 ? modes : ["local", "redis"]) await run(mode);
