import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, test } from "vitest";
import { nameOf } from "../../src/util/paths.ts";
import { serve } from "../support/servers.ts";
import { canMount, SmallDisk } from "./support/disk.ts";
import { GitHubDouble } from "./support/github.ts";
import { changes, claim, gitops } from "./support/gitops.ts";
import { lacks, RedisServer, remove, Service, tempDir } from "./support/processes.ts";
import { eventually, World } from "./support/world.ts";

async function start({ onTestFinished }, env: Record<string, string>) {
  const forge = await new GitHubDouble().start();
  const service = new Service({ ...forge.env(), SYNCPLAN_DEBOUNCE_SECONDS: "0.1", ...env });
  onTestFinished(async () => void (await Promise.all([service.dispose(), forge.stop()])));
  return new World(forge, await service.start());
}

function smallDisk({ onTestFinished }) {
  const disk = new SmallDisk();
  onTestFinished(() => disk.dispose());
  return disk;
}

const statusOf = async ({ service }: World, path: string) => (await fetch(service.url + path)).status;

describe.concurrent("a fault of the machine", () => {
  test.runIf(canMount)("a full data disk: 503, no busy loop, and recovery by itself", async (context) => {
    const { expect } = context;
    const disk = smallDisk(context);
    const world = await start(context, { SYNCPLAN_DATA_DIR: disk.path });
    const pull = world.forge.openPull(world.forge.addProject(gitops), changes.release("1.1.0"));
    const release = world.stallGit();
    await world.send(world.forge.pullEvent(pull, "opened"));
    await world.reaches(pull, "pending");
    disk.fill();
    release();

    await eventually(async () => expect(await statusOf(world, "/readyz")).toBe(503));
    expect(await world.service.deliver(world.forge.pullEvent(pull, "pushed"))).toBe(503);
    await sleep(2000);
    expect(await statusOf(world, "/healthz")).toBe(200);
    expect(await world.service.metric('syncplan_jobs_total{queue="reviews"')).toBeLessThan(10);

    disk.free();
    await world.reaches(pull, "success");
    expect([world.states(pull), await statusOf(world, "/readyz")]).toEqual([["pending", "success"], 200]);
  });

  test.runIf(canMount)("a full temporary folder while the target moves is never a verdict", async (context) => {
    const { expect } = context;
    const disk = smallDisk(context);
    const world = await start(context, { TMPDIR: disk.path });
    const pull = await world.open(changes.release("1.1.0"));
    const { git } = pull.project;
    disk.fill();
    git.commit("refs/heads/main", { "chart/templates/more.yaml": claim("more") }, git.tip());
    await world.send(world.forge.pushEvent(pull.project, "main"));
    await world.reaches(pull, "pending");
    await sleep(3000);
    disk.free();
    await world.reaches(pull, "success");
    expect(world.states(pull)).not.toContain("failure");
  });

  test.skipIf(lacks("redis-server"))("a Redis that is out of memory fails /readyz", async (context) => {
    const redis = await new RedisServer().start();
    context.onTestFinished(() => redis.dispose());
    const world = await start(context, { REDIS_URL: redis.url });
    const readyWith = (bytes: string) => {
      execFileSync("redis-cli", ["-u", redis.url, "config", "set", "maxmemory", bytes]);
      return statusOf(world, "/readyz");
    };
    context.expect([await readyWith("1"), await readyWith("0")]).toEqual([503, 200]);
  });

  test("a fetch takes only the refs that it needs, stops at its limit, and leaves no half pack", async (context) => {
    const { expect } = context;
    const world = await start(context, { SYNCPLAN_MAX_FETCH_MB: "1" });
    const project = world.forge.addProject(gitops);
    const large = { "large.bin": randomBytes(3 << 20).toString("base64") };
    project.git.commit("refs/heads/unused", large, project.git.tip());
    expect(world.state(await world.open(changes.release("1.1.0"), { project }))).toBe("success");

    expect(world.review(await world.open(large, { project }))).toContain("SYNCPLAN_MAX_FETCH_MB");
    const left = readdirSync(join(world.service.dir, "data", "mirrors"), { recursive: true });
    expect(left.filter((path) => String(path).includes("tmp_"))).toEqual([]);
  });

  test("an Application that follows a tag is planned though no tag is mirrored", async (context) => {
    const world = await start(context, {});
    const project = world.forge.addProject(gitops);
    project.git.commit("refs/tags/v2", changes.release("2.0.0"), project.git.tip());
    const pinned = gitops(project.url)["apps/prod.yaml"].replace("targetRevision: main", "targetRevision: v2");
    context
      .expect(world.review(await world.open({ "apps/prod.yaml": pinned }, { project })))
      .toContain("`1.0.0` → `2.0.0`");
  });

  test("nothing stays of a plan that timed out, or of a service that was killed", async (context) => {
    const { expect } = context;
    const TMPDIR = tempDir();
    context.onTestFinished(() => remove(TMPDIR));
    const world = await start(context, { TMPDIR, SYNCPLAN_PLAN_SECONDS: "4" });
    const endless = "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}";
    expect(world.review(await world.open({ "chart/templates/slow.yaml": endless }))).toContain("timed out");
    await eventually(() => expect(readdirSync(TMPDIR)).toEqual([]));

    // On a busy machine, even a small plan can pass so short a limit.
    await world.service.stop("SIGTERM");
    delete world.service.env.SYNCPLAN_PLAN_SECONDS;
    await world.service.start();
    await world.open(changes.readme);
    const [abandoned] = readdirSync(TMPDIR);
    for (const pid of world.service.children()) process.kill(pid, "SIGSTOP");
    const planners = world.service.children();
    await world.service.stop("SIGKILL");
    for (const pid of planners) process.kill(pid, "SIGKILL");
    expect(readdirSync(TMPDIR)).toContain(abandoned);
    await world.service.start();
    expect(readdirSync(TMPDIR)).not.toContain(abandoned);
  });
});

test("a missing image is looked for again, with no new event", async (context) => {
  const { expect } = context;
  const tags = new Set(["1.0.0"]);
  const registry = await serve(({ url = "" }, response) =>
    response.writeHead(tags.has(nameOf(url)) ? 200 : 404).end("{}"),
  );
  const world = await start(context, {
    SYNCPLAN_VERIFY_IMAGES: "true",
    SYNCPLAN_REGISTRY_MIRRORS: `registry.example.com=${registry.host}`,
    SYNCPLAN_ALLOWED_SOURCES: "127.0.0.1",
    SYNCPLAN_SWEEP_SECONDS: "1",
  });
  const pull = world.forge.openPull(world.forge.addProject(gitops), changes.release("1.1.0"));
  await world.send(world.forge.pullEvent(pull, "opened"));
  await eventually(() => expect(world.forge.botComments(pull).join()).toContain("not in its registry"));
  tags.add("1.1.0");
  await eventually(() => expect(world.forge.botComments(pull).join()).toContain("no problems found"));
});
