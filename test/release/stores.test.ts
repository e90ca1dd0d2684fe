import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { GitHubDouble } from "../bot/support/github.ts";
import { GitLabDouble } from "../bot/support/gitlab.ts";
import { changes, gitops } from "../bot/support/gitops.ts";
import { lacks, RedisServer, Service } from "../bot/support/processes.ts";
import { World } from "../bot/support/world.ts";
import { ALIAS, openPulls, restoreForge, restoreLocal, restoreRedis } from "./stores.ts";

const ACCEPTED = /Accepted by `writer` at `\w+`: it has moved/;

for (const [release, backend] of ["0.1.0", "0.2.0"].flatMap((version) => [
  [version, "local"],
  [version, "redis"],
])) {
  const stored = (name: string) => join(import.meta.dirname, release, name);
  describe.skipIf(backend === "redis" && lacks("redis-server")).concurrent(`the ${backend} store of ${release}`, () => {
    const forges = [new GitHubDouble(), new GitLabDouble()];
    const pullsByForge: ReturnType<typeof openPulls>[] = [];
    let service: Service;
    let redis: RedisServer | undefined;

    beforeAll(async () => {
      const saved = JSON.parse(gunzipSync(readFileSync(stored(`${backend}-forges.json.gz`))).toString());
      for (const [index, forge] of forges.entries()) {
        pullsByForge.push(openPulls(await forge.start()));
        pullsByForge[index].pushSecondError();
        restoreForge(forge, saved[index]);
      }
      const addresses = forges.map(({ url }, index): [string, string] => [saved[index].url, url]);
      // No sweep plans anything again, so that the stored jobs alone do.
      service = new Service(
        Object.assign({ SYNCPLAN_DEBOUNCE_SECONDS: "3600" }, ...forges.map((forge) => forge.env())),
      );
      if (backend === "redis") {
        redis = await new RedisServer().start();
        service.env.REDIS_URL = redis.url;
        await restoreRedis(stored("redis.json.gz"), redis.url, addresses);
      } else restoreLocal(stored("local.db.gz"), join(service.dir, "data"), addresses);
      await service.start();
    });

    afterAll(async () => {
      await service.dispose();
      await Promise.all([redis?.dispose(), ...forges.map((forge) => forge.stop())]);
    });

    describe.sequential.each([
      ["GitHub", 0],
      ["GitLab", 1],
    ])("on %s", (_, index) => {
      const open = () => ({ world: new World(forges[index], service), ...pullsByForge[index] });

      test("runs its waiting jobs", async () => {
        const { world, waiting, waitingAcceptance } = open();
        await world.idle();
        expect([world.state(waiting), world.state(waitingAcceptance)]).toEqual(["success", "success"]);
        expect(world.review(waiting)).toContain("1.1.0");
        expect(world.review(waitingAcceptance)).toMatch(ACCEPTED);
      });

      test("serves its report", async () => {
        const { world, accepted } = open();
        const path = /\/reports\/[\w-]+/.exec(world.review(accepted))?.[0];
        expect(await (await fetch(service.url + path)).text()).toContain("<code>uploads</code>");
      });

      test("lets an accepted commit through, in the same comment, until the target brings a new error", async () => {
        const { world, accepted } = open();
        const { git } = accepted.project;
        git.commit("refs/heads/main", changes.readme, git.tip());
        accepted.comments[0].body = `Edited\n\n${accepted.comments[0].body.split("\n").at(-1)}`;
        await world.say(accepted, "writer", "/syncplan");
        expect(world.states(accepted).slice(-2)).toEqual(["pending", "success"]);
        expect(world.forge.botComments(accepted)).toEqual([expect.stringMatching(ACCEPTED)]);

        const dev = gitops(ALIAS)["apps/stage.yaml"].replaceAll("stage", "dev");
        git.commit("refs/heads/main", { "apps/dev.yaml": dev, "chart/values-dev.yaml": "{}\n" }, git.tip());
        await world.say(accepted, "writer", "/syncplan");
        expect(world.state(accepted)).toBe("failure");
      });

      test("still blocks what came after an acceptance, and says who gave that", async () => {
        const { world, partlyAccepted } = open();
        await world.say(partlyAccepted, "writer", "/syncplan");
        expect(world.states(partlyAccepted).slice(-2)).toEqual(["pending", "failure"]);
        expect(world.review(partlyAccepted)).toMatch(ACCEPTED);
      });

      test("holds an accepted render error to its own commit", async () => {
        const { world, acceptedUnrendered } = open();
        const { git } = acceptedUnrendered.project;
        git.commit("refs/heads/main", { "apps/dev.yaml": null }, git.tip());
        await world.say(acceptedUnrendered, "writer", "/syncplan");
        expect(world.states(acceptedUnrendered).slice(-2)).toEqual(["pending", "success"]);
        await world.push(acceptedUnrendered, changes.deleteClaim("uploads"));
        expect(world.state(acceptedUnrendered)).toBe("failure");
      });
    });
  });
}
