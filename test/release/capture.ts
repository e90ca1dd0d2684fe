// Usage: npx tsx test/release/capture.ts BUILT-CHECKOUT. Run once for each release.
// Writes what that release offers, and what its own service stores, to the folder named after its version.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { GitHubDouble } from "../bot/support/github.ts";
import { GitLabDouble } from "../bot/support/gitlab.ts";
import { RedisServer, Service } from "../bot/support/processes.ts";
import { openPulls, saveForge, saveLocal, saveRedis } from "./stores.ts";
import { surfaceOf } from "./surface.ts";

const root = resolve(process.argv[2]);
const program = join(root, "dist/cli/main.js");
const out = join(import.meta.dirname, JSON.parse(readFileSync(join(root, "package.json"), "utf8")).version);

async function captureStores(redis?: RedisServer) {
  const forges = await Promise.all([new GitHubDouble().start(), new GitLabDouble().start()]);
  // No sweep may review the pull request that is to wait.
  const env = Object.assign({ SYNCPLAN_DEBOUNCE_SECONDS: "3600" }, ...forges.map((forge) => forge.env()));
  if (redis) env.REDIS_URL = redis.url;
  const service = await new Service(env, redis ? ["serve", "--no-worker"] : ["serve"], program).start();
  const worker = redis ? await new Service(env, ["worker"], program).start() : service;
  const jobs = (queue: string) => service.metric(`syncplan_queue_jobs{queue="${queue}"}`);
  const settle = async (event) => {
    await service.deliver(event);
    while ((await jobs("commands")) + (await jobs("reviews")) > 0) await sleep(50);
  };
  const accept = (forge, pull) =>
    forge.commentEvent(pull, forge.comment(pull, "writer", "/syncplan accept it has moved"));

  const waitingEvents = [];
  for (const forge of forges) {
    const { waiting, waitingAcceptance, pushSecondError, ...accepted } = openPulls(forge);
    for (const pull of [waitingAcceptance, ...Object.values(accepted)]) await settle(forge.pullEvent(pull, "opened"));
    for (const pull of Object.values(accepted)) await settle(accept(forge, pull));
    pushSecondError();
    await settle(forge.pullEvent(accepted.partlyAccepted, "pushed"));
    waitingEvents.push(forge.pullEvent(waiting, "opened"), accept(forge, waitingAcceptance));
  }

  // With Redis the jobs wait for a worker. The local service is killed while its jobs wait for Git.
  if (redis) await worker.stop();
  for (const forge of forges) forge.beforeGit = () => new Promise(() => {});
  for (const event of waitingEvents) await service.deliver(event);
  await sleep(2000);
  await service.stop("SIGKILL");

  const name = redis ? "redis" : "local";
  if (redis) await saveRedis(redis.url, join(out, "redis.json.gz"));
  else saveLocal(join(service.dir, "data"), join(out, "local.db.gz"));
  writeFileSync(join(out, `${name}-forges.json.gz`), gzipSync(JSON.stringify(forges.map(saveForge))));
  await Promise.all([service.dispose(), worker.dispose(), redis?.dispose(), ...forges.map((forge) => forge.stop())]);
}

mkdirSync(out, { recursive: true });
writeFileSync(join(out, "surface.json"), `${JSON.stringify(await surfaceOf(root), null, 2)}\n`);
await captureStores();
await captureStores(await new RedisServer().start());
