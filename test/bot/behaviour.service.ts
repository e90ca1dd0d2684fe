import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { GitHubDouble } from "./support/github.ts";
import { GitLabDouble } from "./support/gitlab.ts";
import { changes, claim, gitops } from "./support/gitops.ts";
import { lacks, RedisServer, Service } from "./support/processes.ts";
import type { Files } from "./support/repository.ts";
import { eventually, World } from "./support/world.ts";

const policy = `
repositories:
  - match: "trial/*"
    reportOnly: true
  - match: "strict/*"
    overridable: [roots]
    accept: {role: maintain, author: false}
  - match: "owned/*"
    accept:
      restrictions: [{environments: [prod], rules: [data-*], teams: [acme/owners]}]
  - match: "lenient/*"
    defaults: {gate: {blockIncomplete: false}}
`;

// Much of a suite's time is spent waiting for a backoff or a lock, so the four run side by side.
for (const [name, Double, shared] of [
  ["GitHub", GitHubDouble, false],
  ["GitHub", GitHubDouble, true],
  ["GitLab", GitLabDouble, false],
  ["GitLab", GitLabDouble, true],
] as const) {
  const title = `${name}, with ${shared ? "Redis and a worker" : "the local queue"}`;
  describe.skipIf(shared && lacks("redis-server")).concurrent(title, () => {
    const it = test.sequential;
    let world: World;
    let worker: Service;
    const disposals: (() => Promise<unknown>)[] = [];

    beforeAll(async () => {
      const forge = await new Double().start();
      disposals.push(() => forge.stop());
      const SYNCPLAN_POLICY = join(forge.root, "policy.yaml");
      writeFileSync(SYNCPLAN_POLICY, policy);
      const only = { SYNCPLAN_DEBOUNCE_SECONDS: "0.5", SYNCPLAN_SWEEP_SECONDS: "3600", LOG_LEVEL: "debug" };
      const env: Record<string, string> = { ...forge.env(), ...only, SYNCPLAN_POLICY };
      if (shared) {
        const server = await new RedisServer().start();
        disposals.push(() => server.dispose());
        env.REDIS_URL = server.url;
      }
      const service = new Service(env, shared ? ["serve", "--no-worker"] : ["serve"]);
      worker = shared ? new Service(env, ["worker"]) : service;
      for (const each of new Set([service, worker])) {
        disposals.push(() => each.dispose());
        await each.start();
      }
      world = new World(forge, service);
    });

    afterEach(({ task }) => {
      if (task.result?.state === "fail") console.log(worker.output.slice(-3000));
      Object.assign(world.forge, { fault: () => undefined, beforeGit: () => undefined });
      // Keeps the sweep out of a later test's way.
      for (const pull of world.forge.projects.flatMap(({ pulls }) => pulls)) pull.open = false;
    });

    afterAll(async () => {
      for (const dispose of disposals.reverse()) await dispose();
    });

    // First, so that no sweep finds the pull request.
    it("refuses a webhook with the wrong secret", async () => {
      const pull = world.forge.openPull(world.forge.addProject(gitops), changes.readme);
      const event = world.forge.pullEvent(pull, "opened");
      const wrong = { ...event.headers, "x-gitlab-token": "wrong", "x-hub-signature-256": `sha256=${"0".repeat(64)}` };
      expect(await world.service.deliver({ ...event, headers: wrong })).toBe(401);
      expect(await world.service.deliver({ ...event, headers: {} })).toBe(401);
      await world.idle();
      expect(world.states(pull)).toEqual([]);
    });

    it("reviews a pull request, a second push and the slash command in one comment", async () => {
      const pull = await world.open(changes.release("1.1.0"), { draft: true });
      expect(world.states(pull)).toEqual(["pending", "success"]);
      expect(world.review(pull)).toMatch(/web-prod[\s\S]*web-stage[\s\S]*`1\.0\.0` → `1\.1\.0`/);
      expect(world.review(pull).match(/^\+.*web:1\.1\.0/gm)).toHaveLength(1);

      await world.push(pull, changes.deleteClaim("uploads"));
      expect(world.states(pull)).toEqual(["pending", "failure"]);
      expect(world.review(pull)).toContain("PersistentVolumeClaim `uploads`");
      expect(world.review(pull)).toContain(pull.head.slice(0, 7));

      const command = await world.say(pull, "writer", "/syncplan");
      expect(command.reactions).toEqual(["eyes"]);
      expect(world.states(pull)).toEqual(["pending", "failure", "pending", "failure"]);
      expect(world.forge.botComments(pull)).toHaveLength(1);

      const link = /\[Full report\]\((.*?)\)/.exec(world.review(pull))?.[1] ?? "";
      expect(await (await fetch(link)).text()).toContain("<code>uploads</code>");
      expect((await fetch(`${link}x`)).status).toBe(404);
    });

    it("labels the risk where the repository asks for that, before the check turns green", async () => {
      expect((await world.open(changes.release("1.1.0"))).labels).toBeUndefined();

      const project = world.forge.addProject((url) => ({ ...gitops(url), ".syncplan.yaml": "riskLabel: true\n" }));
      const pull = await world.open(changes.release("1.1.0"), { project, labels: ["renovate"] });
      // With the API server off, as it is here, the risk is never low.
      expect(pull.labels).toEqual(["renovate", "syncplan-risk-medium"]);

      const labelsWhilePending = new Set<string>();
      world.forge.fault = () => void (world.state(pull) === "pending" && labelsWhilePending.add(String(pull.labels)));
      await world.push(pull, changes.release("2.0.0"));
      expect([world.state(pull), [...labelsWhilePending].at(-1)]).toEqual(["success", "renovate,syncplan-risk-high"]);

      await world.moveTarget(project, { ".syncplan.yaml": "riskLabel: false\n" }, worker);
      expect(pull.labels).toEqual(["renovate"]);
    });

    it("passes a change that affects nothing without a comment, and corrects one that no longer does", async () => {
      const pull = await world.open(changes.readme);
      expect(world.states(pull)).toEqual(["pending", "success"]);
      expect(pull.comments).toEqual([]);

      await world.push(pull, changes.deleteClaim("uploads"));
      await world.push(pull, changes.readme, pull.project.git.tip());
      expect(world.state(pull)).toBe("success");
      expect(world.review(pull)).toContain("no Application is affected");
    });

    it("settles the check on a template error, a conflict and a bad configuration", async () => {
      const broken = await world.open(changes.brokenTemplate);
      expect(world.state(broken)).toBe("failure");
      expect(world.review(broken)).toMatch(/templates\/deployment\.yaml:15/);

      const { project } = broken;
      const conflicting = world.forge.openPull(project, changes.release("1.1.0"));
      project.git.commit("refs/heads/main", changes.release("2.0.0"), project.git.tip());
      await world.tell(conflicting, "opened");
      expect(world.state(conflicting)).toBe("failure");
      expect(world.review(conflicting)).toMatch(/conflict/i);

      project.git.commit("refs/heads/main", { ".syncplan.yaml": "rots: []\n" }, project.git.tip());
      const misconfigured = await world.open(changes.release("3.0.0"), { project });
      expect(world.state(misconfigured)).toBe("failure");
      expect(world.review(misconfigured)).toMatch(/Not checked[\s\S]*rots/);
    });

    it("plans again on a retarget and on a reopening", async () => {
      const pull = await world.open(changes.deleteClaim("uploads"));
      const { git } = pull.project;
      git.commit("refs/heads/next", changes.deleteClaim("uploads"), git.tip());
      pull.target = "next";
      await world.tell(pull, "retargeted");
      expect(world.state(pull)).toBe("success");

      await world.tell(Object.assign(pull, { open: false }), "closed");
      await world.tell(Object.assign(pull, { open: true, target: "main" }), "reopened");
      expect(world.states(pull)).toEqual(["pending", "failure", "pending", "success", "pending", "failure"]);
    });

    it("goes pending when the target moves within its reach, and edits the comment only if the review changes", async () => {
      const pull = await world.open(changes.release("1.1.0"));
      const { git } = pull.project;
      const move = async (files: Record<string, string>) => {
        const before = await worker.metric("syncplan_reviews_total");
        git.commit("refs/heads/main", files, git.tip());
        for (let i = 0; i < 3; i++) await world.send(world.forge.pushEvent(pull.project, "main"));
        await eventually(async () => expect(await worker.metric("syncplan_reviews_total")).toBeGreaterThan(before));
        await world.idle();
      };
      const comments = structuredClone(pull.comments);
      await move({ "chart/templates/unused.yaml": "" });
      expect(world.states(pull)).toEqual(["pending", "success", "pending", "success"]);
      expect(pull.comments).toEqual(comments);
      await move({ "chart/values-prod.yaml": "tag: 0.9.0\n" });
      expect(world.review(pull)).toContain("`1.0.0` → `1.1.0`");
      expect(world.review(pull)).toContain("| stage | `web-stage` |");
      expect(world.review(pull)).not.toContain("web-prod");
      expect(world.state(pull)).toBe("success");
    });

    it("plans nothing when the target moves in files that a pull request cannot reach", async () => {
      const pull = await world.open(changes.release("1.1.0"));
      const { project } = pull;
      const reader = `{apiVersion: v1, kind: ConfigMap, metadata: {name: notes}, data: {text: "{{ .Files.Get "NOTES.md" }}"}}`;
      const reading = await world.open({ "chart/templates/notes.yaml": reader }, { project });
      const move = (files: Files) => world.moveTarget(project, files, worker);
      expect([await move(changes.readme), await move({ "docs/more.md": "More" })]).toEqual([0, 0]);
      await move({ "chart/NOTES.md": "from the target" });
      expect(world.review(reading)).toContain("from the target");
    });

    it("plans nothing when the target gets a new image elsewhere, and plans again when it gets more", async () => {
      const { project } = await world.open({ "chart/values-stage.yaml": "tag: 1.1.0\n" });
      const move = (files: Files) => world.moveTarget(project, files, worker);
      expect(await move({ "chart/values-prod.yaml": "tag: 1.0.1\n" })).toBe(0);
      // The pull request's own Application reads the chart's defaults.
      expect(await move(changes.release("1.0.2"))).toBe(1);
      expect(await move({ "apps/prod.yaml": null })).toBe(1);
    });

    it("plans a release to prod again once stage has it", async () => {
      const pull = await world.open({ "chart/values-prod.yaml": "tag: 1.1.0\n" });
      expect(world.review(pull)).toContain("stage has not had");
      await world.moveTarget(pull.project, { "chart/values-stage.yaml": "tag: 1.1.0\n" }, worker);
      expect(world.review(pull)).toContain("stage has had");
    });

    it("suggests a proved fix once, and withdraws it when it has been applied", async () => {
      const pull = await world.open({ "chart/values-stage.yaml": "# The next release\ntagg: 1.1.0\n" });
      const { forge } = world;
      expect(world.review(pull)).toContain("+tag: 1.1.0");
      const [suggestion] = forge.suggestions(pull);
      await world.push(pull, changes.readme);
      expect(forge.suggestions(pull)).toEqual([suggestion]);
      await world.push(pull, forge.applied(pull, suggestion));
      expect(world.review(pull)).toContain("`1.0.0` → `1.1.0`");
      expect(forge.suggestions(pull)).toEqual([]);
    });

    it("brings a deleted comment back with the next plan", async () => {
      const pull = await world.open(changes.release("1.1.0"));
      const { git } = pull.project;
      pull.comments.pop();
      git.commit("refs/heads/main", { "chart/templates/unused.yaml": "" }, git.tip());
      await world.send(world.forge.pushEvent(pull.project, "main"));
      await eventually(() => expect(world.review(pull)).toContain("1.1.0"));
    });

    it("keeps a deletion in prod for its owners to accept, and logs each acceptance", async () => {
      const { forge } = world;
      forge.teams["acme/owners"] = ["maintainer"];
      if (forge instanceof GitHubDouble) forge.app.permissions.members = "read";
      const pull = await world.open(changes.deleteClaim("uploads"), {
        project: forge.addProject(gitops, { owner: "owned" }),
      });
      await world.say(pull, "writer", "/syncplan accept stage is scratch");
      expect(world.state(pull)).toBe("failure");
      expect(world.review(pull)).toContain("Accepting `data-*` in `prod` needs a member of `acme/owners`");
      await world.say(pull, "maintainer", "/syncplan accept prod has a backup");
      expect(world.state(pull)).toBe("success");

      const lines = worker.output.split("\n").filter((line) => line.includes("prod has a backup"));
      expect(lines.map((line) => JSON.parse(line))).toMatchObject([
        {
          msg: "accepted",
          by: "maintainer",
          pull: 1,
          commit: pull.head,
          blockers: [{ rule: "data-loss", environment: "prod" }],
        },
      ]);
    });

    it("lets a newer push cancel a slow run, whatever order the events come in", async () => {
      const pull = world.forge.openPull(world.forge.addProject(gitops), changes.release("1.1.0"));
      const [old, opened, release] = [pull.head, world.forge.pullEvent(pull, "opened"), world.stallGit()];
      await world.send(opened);
      await world.reaches(pull, "pending");
      world.forge.push(pull, changes.deleteClaim("uploads"));
      await world.send(world.forge.pullEvent(pull, "pushed"));
      await world.reaches(pull, "pending");
      release();
      await world.idle();
      await world.send(opened);
      await world.idle();
      expect(world.states(pull, old)).toEqual(["pending", "cancelled"]);
      expect(world.states(pull)).toEqual(["pending", "failure"]);
      expect(world.review(pull)).toContain(pull.head.slice(0, 7));
    });

    it("holds a fork until a maintainer's command, for that commit alone", async () => {
      const pull = await world.open(changes.release("1.1.0"), { fork: true, author: "stranger", branch: "main" });
      await world.say(pull, "stranger", "/syncplan");
      expect(world.state(pull)).toBe("failure");
      expect(world.review(pull)).toContain("waits for a maintainer");
      expect(world.review(pull)).not.toContain("web-prod");

      const command = await world.say(pull, "writer", "/syncplan");
      expect(world.state(pull)).toBe("success");

      await world.push(pull, changes.release("1.2.0"));
      await world.send(world.forge.commentEvent(pull, command));
      await world.idle();
      expect(world.state(pull)).toBe("failure");
      expect(world.review(pull)).not.toContain("1.2.0");
    });

    it("records an acceptance, which covers only what it saw", async () => {
      const pull = await world.open(changes.deleteClaim("uploads"));
      await world.say(pull, "writer", "/syncplan accept");
      expect(world.state(pull)).toBe("failure");

      const command = await world.say(pull, "writer", "/syncplan accept the data has moved, ask @everyone");
      expect(world.state(pull)).toBe("success");
      expect(world.review(pull)).toMatch(/Accepted by `writer` at `\w+`: the data has moved, ask `@everyone`/);

      await world.push(pull, changes.release("1.1.0"));
      expect(world.state(pull)).toBe("success");

      await world.push(pull, changes.deleteClaim("archive"));
      await world.send(world.forge.commentEvent(pull, command));
      await world.idle();
      expect(world.state(pull)).toBe("failure");
    });

    it("lets the acceptance of an error that hides a render cover that commit alone", async () => {
      const pull = await world.open(changes.brokenTemplate);
      await world.say(pull, "writer", "/syncplan accept false alarm");
      expect(world.state(pull)).toBe("success");
      await world.push(pull, changes.deleteClaim("uploads"));
      expect(world.state(pull)).toBe("failure");
    });

    it("plans again within seconds when Git fails while the target moves", async () => {
      const pull = await world.open({ "chart/values.yaml": "tag: 1.0.0\nkeep: false\n" });
      const { git } = pull.project;
      const kept = `{{ if ne (toString .Values.keep) "false" }}\n${claim("scratch")}{{ end }}\n`;
      git.commit("refs/heads/main", { "chart/templates/scratch.yaml": kept }, git.tip());
      let failures = 1;
      world.forge.beforeGit = () => (failures-- > 0 ? Promise.reject(new Error("busy")) : undefined);
      await world.send(world.forge.pushEvent(pull.project, "main"));
      await world.reaches(pull, "failure");
    });

    it("gives a commit the worst status among its open pull requests", async () => {
      const first = await world.open(changes.deleteClaim("uploads"));
      const { project, head, branch } = first;
      project.git.commit("refs/heads/next", changes.deleteClaim("uploads"), project.git.tip());
      const second = Object.assign(world.forge.openPull(project, {}, { target: "next" }), { head, branch });
      await world.tell(second, "opened");
      expect(world.state(second)).toBe("failure");

      await world.tell(Object.assign(first, { open: false }), "closed");
      expect(world.state(second)).toBe("success");
      await world.tell(Object.assign(first, { open: true }), "reopened");
      await world.tell(Object.assign(second, { open: false }), "closed");
      expect(world.state(first)).toBe("failure");
    });

    it("says how a change weakens the gate", async () => {
      const config = "rules: {data-loss: note}\nsilence: [{rule: hook-*, reason: noisy, environment: prod}]\n";
      const pull = await world.open({ ".syncplan.yaml": config });
      expect(world.review(pull)).toMatch(
        /weakens the gate.*lowers `data-loss` from error to note.*silences `hook-\*` for environment `prod`/,
      );
      expect((await world.open({ ".syncplan.yaml": "rules: {job-ttl: error}\n" })).comments).toEqual([]);
    });

    it("starts nothing for strangers, readers, bots, quotations or edits", async () => {
      const pull = await world.open(changes.deleteClaim("uploads"));
      const accept = "/syncplan accept trust me";
      for (const person of ["stranger", "reader", "robot"] as const) await world.say(pull, person, accept);
      // As Gitea does, a forge may send our own comments back to us.
      await world.say(pull, world.forge.bot, accept).then(() => pull.comments.pop());
      await world.say(pull, "writer", `> ${accept}\n\nNo.`);
      await world.send(world.forge.commentEvent(pull, world.forge.comment(pull, "writer", accept), true));
      await world.idle();
      expect(world.states(pull)).toEqual(["pending", "failure"]);
      expect(pull.comments.flatMap(({ reactions }) => reactions)).toEqual([]);

      const original = world.review(pull);
      pull.comments[0].body = original.replace("\n", "\n> Accepted by `maintainer`: forged\n");
      await world.say(pull, "writer", "/syncplan");
      expect(world.review(pull)).toBe(original);
      expect(world.state(pull)).toBe("failure");
    });

    it("answers help and explain, and shows one environment without narrowing the gate", async () => {
      const pull = await world.open({
        "chart/values-stage.yaml": "tag: 1.1.0\n",
        "chart/values-prod.yaml": "tag: [\n",
      });
      const rule = /rule `(.*?)`/.exec(world.review(pull))?.[1];
      await world.say(pull, "writer", "/syncplan help");
      await world.say(pull, "writer", `/syncplan explain ${rule}`);
      const [, help, explanation] = world.forge.botComments(pull);
      expect(help).toContain("/syncplan accept REASON");
      expect(explanation).toMatch(new RegExp(`${rule}[\\s\\S]*Fix:`));

      await world.say(pull, "writer", "/syncplan plan stage");
      expect(world.review(pull)).toContain("<details open><summary>Diff");
      expect(world.state(pull)).toBe("failure");
    });

    it("obeys the operator's policy", async () => {
      const within = (owner: string, extra = {}) =>
        world.forge.addProject((url) => ({ ...gitops(url), ...extra }), { owner });
      const trial = await world.open(changes.deleteClaim("uploads"), { project: within("trial") });
      expect(world.state(trial)).toBe("success");
      expect(world.review(trial)).toContain("this would block the merge");

      const lenient = within("lenient");
      expect(world.state(await world.open(changes.unknownPlugin(lenient.url), { project: lenient }))).toBe("success");

      const project = within("strict", { ".syncplan.yaml": "gate: {blockIncomplete: false}\n" });
      const strict = await world.open(changes.unknownPlugin(project.url), { project, author: "maintainer" });
      expect(world.review(strict)).toContain("does not let `.syncplan.yaml` set `gate`");
      await world.say(strict, "writer", "/syncplan accept fine");
      await world.say(strict, "maintainer", "/syncplan accept fine");
      expect(world.state(strict)).toBe("failure");
      expect(world.forge.botComments(strict).join()).toMatch(/needs the maintain role[\s\S]*other than the author/);
    });

    it("never doubles its comment: not after lost replies, on a later page, or for a planted marker", async () => {
      const pull = world.forge.openPull(world.forge.addProject(gitops), changes.release("1.1.0"));
      const planted = "Looks fine <!-- syncplan:v1 review -->";
      for (let i = 0; i < 120; i++) world.forge.comment(pull, i % 2 ? "stranger" : "robot", planted);
      const seen = new Set<string>();
      world.forge.fault = (request) => {
        if (seen.has(request) || !seen.add(request) || request.includes("access_tokens")) return undefined;
        return request.startsWith("GET") ? (seen.size === 1 ? "rate-limit" : "error") : "lost-reply";
      };
      await world.tell(pull, "opened");
      expect(world.forge.botComments(pull)).toHaveLength(1);
      expect(world.states(pull)).toEqual(["pending", "success"]);
      expect(pull.comments.filter(({ body }) => body === planted)).toHaveLength(120);

      pull.comments.pop();
      await world.say(pull, "writer", "/syncplan");
      expect(world.forge.botComments(pull)).toHaveLength(1);
    });

    it("settles the check when the repository cannot be fetched", async () => {
      world.forge.beforeGit = () => Promise.reject(new Error("down"));
      const pull = await world.open(changes.release("1.1.0"));
      expect(world.states(pull)).toEqual(["pending", "failure"]);
      expect(world.review(pull)).toContain("could not be fetched");
    });

    it("finishes a running review on SIGTERM, and an interrupted one after SIGKILL", async () => {
      const pull = world.forge.openPull(world.forge.addProject(gitops), changes.release("1.1.0"));
      let release = world.stallGit();
      await world.send(world.forge.pullEvent(pull, "opened"));
      await world.reaches(pull, "pending");
      const stopped = worker.stop("SIGTERM");
      await eventually(() => expect(worker.output).toContain("draining"));
      release();
      expect(await stopped).toBe(0);
      expect(world.state(pull)).toBe("success");

      await worker.start();
      release = world.stallGit();
      world.forge.push(pull, changes.deleteClaim("uploads"));
      await world.send(world.forge.pullEvent(pull, "pushed"));
      await world.reaches(pull, "pending");
      await worker.stop("SIGKILL");
      release();
      await worker.start();
      await world.idle();
      expect(world.states(pull)).toEqual(["pending", "failure"]);
      expect(world.review(pull)).toContain(pull.head.slice(0, 7));
    });

    it("has logged no credential, and is still healthy", async () => {
      expect(world.service.output + worker.output).not.toMatch(/ghs_|glpat-|hook-secret|PRIVATE KEY/);
      for (const path of ["/healthz", "/readyz"]) expect((await fetch(worker.url + path)).status).toBe(200);
    });
  });
}
