import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { ArgoDouble } from "./support/argocd.ts";
import type { Change, MergeStyle } from "./support/double.ts";
import { GitHubDouble } from "./support/github.ts";
import { GitLabDouble } from "./support/gitlab.ts";
import { changes, gitops } from "./support/gitops.ts";
import { lacks, RedisServer, Service } from "./support/processes.ts";
import type { Files } from "./support/repository.ts";
import { eventually, World } from "./support/world.ts";

const manualProd = (url: string) => ({
  "apps/prod.yaml": gitops(url)["apps/prod.yaml"].replace(/ +automated:\n.*\n/, ""),
});

for (const [name, Double, shared] of [
  ["GitHub", GitHubDouble, false],
  ["GitLab", GitLabDouble, true],
] as const) {
  describe.skipIf(shared && lacks("redis-server")).concurrent(`after the merge, on ${name}`, () => {
    const it = test.sequential;
    const argo = new ArgoDouble();
    let world: World;
    let redis: RedisServer | undefined;

    beforeAll(async () => {
      const [forge] = await Promise.all([new Double().start(), argo.start()]);
      redis = shared ? await new RedisServer().start() : undefined;
      const timing = {
        SYNCPLAN_STUCK_SECONDS: "6",
        SYNCPLAN_WATCH_SECONDS: "0",
        SYNCPLAN_DEBOUNCE_SECONDS: "0.1",
        SYNCPLAN_SWEEP_SECONDS: "3600",
      };
      const env = { ...forge.env(), ...argo.env(), ...timing, SYNCPLAN_REVERTS: "true", REDIS_URL: redis?.url ?? "" };
      forge.allowPushes();
      world = new World(forge, await new Service(env).start());
    });

    afterEach(async ({ task }) => {
      if (task.result?.state === "fail") console.log(world.service.output.slice(-3000));
      for (const pull of world.forge.projects.flatMap(({ pulls }) => pulls)) pull.open = false;
      expect(argo.requests.filter((request) => !request.startsWith("GET") || request.includes("refresh"))).toEqual([]);
    });

    afterAll(async () => {
      await world.service.dispose();
      await Promise.all([redis?.dispose(), world.forge.stop(), argo.server.close()]);
    });

    async function merged(files: Files, { style = "squash" as MergeStyle, extra = (_: string) => ({}) } = {}) {
      const project = world.forge.addProject((url) => ({ ...gitops(url), ...extra(url) }));
      argo.deploy(project);
      const pull = await world.open(files, { project });
      return { pull, commit: await world.merge(pull, style) };
    }

    const shows = (pull: Change, pattern: RegExp) => eventually(() => expect(world.review(pull)).toMatch(pattern));
    const ends = async (pull: Change, state: string) => {
      await eventually(() => expect(world.forge.deployStates(pull).at(-1)).toBe(state));
    };
    const predictions = (result: string) => world.service.metric(`syncplan_predictions_total{result="${result}"}`);

    it("reports a success at the top of the review, across a restart, and tells nobody", async () => {
      const { pull, commit } = await merged(changes.release("1.1.0"), { extra: manualProd });
      const review = world.review(pull).split("---\n\n").at(-1);
      argo.sync("web-stage", commit);
      argo.compare("web-prod", commit);
      await shows(pull, /prod \| `web-prod` \| ⏳ waiting for a manual sync \| as predicted/);
      await shows(
        pull,
        /^### After the merge.*\| stage \| `web-stage` \| ✅ synced and healthy after \d+ s \| as predicted/s,
      );
      // The status follows the comment.
      await eventually(() => expect(world.forge.deployStates(pull)).toEqual(["pending"]));

      await world.service.stop("SIGKILL");
      await world.service.start();
      // Someone syncs a later commit, which holds the merge.
      argo.sync("web-prod", pull.project.git.commit("refs/heads/main", changes.readme, commit));
      await ends(pull, "success");
      expect(world.review(pull).match(/synced and healthy after .* as predicted/g)).toHaveLength(2);
      expect(world.forge.botComments(pull)).toEqual([expect.stringContaining(review ?? "the review")]);
      expect([await predictions("held"), await predictions("missed")]).toEqual([1, 0]);
      expect(world.states(pull)).toEqual(["pending", "success"]);
    });

    it("tells of a rollout that is not healthy once, and reverts it on command", async () => {
      const { pull, commit } = await merged(changes.release("missing"), { style: "merge" });
      const owner = { group: "apps", kind: "Deployment", name: "web" };
      const info = [{ name: "Status Reason", value: "ImagePullBackOff" }];
      for (const name of ["web-stage", "web-prod"]) {
        argo.nodes[name] = [owner, { kind: "Pod", name: "web-1", parentRefs: [owner], info }];
        argo.sync(name, commit, { health: "Progressing" });
      }
      await ends(pull, "failure");
      const [review, failure, ...others] = world.forge.botComments(pull);
      expect(review).toMatch(/not healthy after \d+ s \| not as predicted/);
      expect(failure).toMatch(
        /`web-prod` in prod.*Deployment `web`: `ImagePullBackOff`.*`\/syncplan revert`.*git push/s,
      );
      expect([others, await predictions("missed")]).toEqual([[], 2]);

      await world.say(pull, "writer", "/syncplan revert");
      const revert = pull.project.pulls[1];
      expect(world.review(revert)).toContain("`missing` → `1.0.0`");
      const { git } = pull.project;
      expect(git.git(["diff", `${commit}^`, await world.merge(revert, "squash")])).toBe("");
      for (const name of ["web-stage", "web-prod"]) argo.sync(name, git.tip());
      await ends(revert, "success");
    });

    it("gives the way back from a failed sync and from a stuck one, and no value", async () => {
      const { pull, commit } = await merged(changes.release("1.1.0"), { style: "rebase", extra: manualProd });
      const message = 'Secret "login" is invalid: data: Invalid value: "canary-value"';
      argo.sync("web-prod", commit, {
        phase: "Failed",
        resources: [{ kind: "Secret", name: "login", status: "SyncFailed", message }],
      });
      argo.sync("web-stage", commit, { phase: "Running", message: "waiting for completion of hook batch/Job/migrate" });
      await eventually(() => expect(world.forge.botComments(pull)[1]).toContain("stuck after"));
      await ends(pull, "failure");
      const [, failure, ...others] = world.forge.botComments(pull);
      expect(failure).toMatch(/failed after.*Secret `login`: .*is invalid.*stuck after.*hook batch\/Job\/migrate/s);
      expect(failure).toMatch(/terminate-op web-stage.*git push.*until .*argocd app sync web-prod\n/s);
      expect([others, failure.includes("canary")]).toEqual([[], false]);
    });

    it("says unknown while Argo CD is out of reach, and follows a merge whose webhook and review it missed", async () => {
      const project = world.forge.addProject(gitops);
      argo.deploy(project);
      const pull = await world.open(changes.release("1.1.0"), { project });
      world.forge.push(pull, changes.release("1.2.0"));
      argo.isDown = true;
      const commit = world.forge.merge(pull, "squash");
      await world.send(world.forge.pushEvent(project, "main"));
      await shows(pull, /❓ unknown: Argo CD .* 503/);
      argo.isDown = false;
      for (const name of ["web-stage", "web-prod"]) argo.sync(name, commit);
      await ends(pull, "success");
      expect(world.forge.botComments(pull)).toHaveLength(1);
    });

    it("takes a Secret's value out of Argo CD's message", async () => {
      const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {main: canary&value}\n";
      const { pull, commit } = await merged({ "chart/templates/login.yaml": secret });
      const message = "admission webhook denied the request: canary\\u0026value is too weak";
      argo.sync("web-prod", commit, {
        phase: "Failed",
        resources: [{ kind: "Secret", name: "login", status: "SyncFailed", message }],
      });
      await ends(pull, "failure");
      expect(world.forge.botComments(pull)[1]).toContain("denied the request: (hidden) is too weak");
    });

    it("follows nothing after a merge that starts no sync, or a closing", async () => {
      const { pull } = await merged(changes.readme);
      const closed = await world.open(changes.release("1.1.0"), { project: pull.project });
      await world.tell(Object.assign(closed, { open: false }), "closed");
      await eventually(() =>
        expect(world.service.output).toMatch(new RegExp(`${pull.project.id}[^"]*#1".*"nothing to follow"`)),
      );
      expect([pull.comments, world.forge.deployStates(pull)]).toEqual([[], []]);
      expect(world.review(closed)).not.toContain("After the merge");
    });
  });
}
