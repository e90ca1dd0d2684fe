// What a team meets in a few weeks with live access: other people's syncs, hotfixes, stale reviews and bad merges.
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import * as m from "../accuracy/random/manifests.ts";
import { quota, web } from "../admission/policies.ts";
import { edited } from "../predict/change.ts";
import { application, applicationSet, source } from "../support/manifests.ts";
import { yaml } from "../support/repository.ts";
import { api, eventually } from "./access.ts";
import { ARGO } from "./argocd.ts";
import { kube } from "./kube.ts";
import { isHealthy, reaches, says, statusOf, team } from "./team.ts";

const lab = team({
  SYNCPLAN_API_SERVER: "auto",
  SYNCPLAN_ALLOWED_SOURCES: "127.0.0.1",
  SYNCPLAN_STUCK_SECONDS: "300",
  SYNCPLAN_SWEEP_SECONDS: "10",
  SYNCPLAN_DEBOUNCE_SECONDS: "30",
  SYNCPLAN_WATCH_SECONDS: "90",
});

const DEPLOY = "syncplan/deploy";
const AUTOMATED = { automated: { prune: true }, retry: { limit: 0 }, syncOptions: ["CreateNamespace=true"] };
const RETRYING = { syncPolicy: { ...AUTOMATED, retry: undefined } };
const kubectl = (...args) => execa("kubectl", args);
const texts = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, file]) => [path, file && (typeof file === "string" ? file : yaml(file))]),
  );
const appFor = (url, name, more = {}) =>
  application(name, source(name, { repoURL: url }), { syncPolicy: AUTOMATED, ...more });
const release = (tag, replicas = 1) => web(replicas, { image: `example.com/web:${tag}` });
const hook = (container) =>
  edited(m.annotate(m.job("migrate"), { [m.HOOK]: "PreSync" }), (job) =>
    Object.assign(m.podSpec(job).containers[0], container),
  );
const opening = (comment) => comment.replace(/<details[\s\S]*/, "");
const hasPhase = (name, phase) =>
  eventually(async () => expect((await statusOf(name)).operationState.phase).toBe(phase));

/** A repository with one automated Application for each of these folders. */
async function repositoryOf(name, folders, more = (_url) => ({})) {
  const files = (url) =>
    texts({
      "apps.yaml": Object.keys(folders).map((one) => appFor(url, one)),
      ...Object.fromEntries(Object.entries(folders).map(([folder, objects]) => [`${folder}/all.yaml`, objects])),
      ...more(url),
    });
  const repository = await lab.deploy(name, files, ["apps.yaml"]);
  for (const folder of Object.keys(folders)) await isHealthy(folder);
  const open = async (change) => {
    const { number } = await repository.openPull(texts(change));
    await eventually(async () => expect(["success", "failure"]).toContain(await repository.state(number)));
    return number;
  };
  const merge = async (number) => {
    if ((await repository.state(number)) === "failure")
      await repository.say("writer", number, "/syncplan accept for the test");
    await reaches(repository, number, "success");
    return eventually(() => repository.merge(number, "squash"));
  };
  const land = async (change) => {
    const number = await open(change);
    return { number, commit: await merge(number) };
  };
  return { repository, open, merge, land, says: (number, pattern) => says(repository, number, pattern) };
}

describe.concurrent("with live access", { timeout: 480_000 }, () => {
  test("a review is about its own change, and `status` about the rest", async () => {
    const database = (serviceName) => edited(m.statefulSet("db"), ({ spec }) => Object.assign(spec, { serviceName }));
    const { repository, open, land, says } = await repositoryOf("others", {
      "others-dev": release("1"),
      "others-prod": [m.deployment("docs"), database("db")],
      "others-busy": release("1"),
    });
    const waiting = hook({ env: [{ name: "DB_HOST", value: "not-yet" }] });
    const bad = await land({
      "others-prod/all.yaml": database("moved"),
      "others-busy/all.yaml": [release("2"), waiting],
    });
    await Promise.all([hasPhase("others-prod", "Failed"), hasPhase("others-busy", "Running")]);

    const readme = await open({ "README.md": "Reworded" });
    expect([await repository.state(readme), await repository.botComments(readme)]).toEqual(["success", []]);

    const scaled = await says(await open({ "others-dev/all.yaml": release("1", 2) }), /no problems found/);
    expect(scaled).toMatch(/1 Application · 1 to update · low risk/);
    expect(scaled).toMatch(/With or without this change:\*\* `others-prod` has a sync that fails/);
    expect(scaled).not.toMatch(/`docs`|StatefulSet|terminate-op|\| `others-prod`/);

    const behindMigration = await says(await open({ "others-busy/all.yaml": [release("3"), waiting] }), /others-busy/);
    expect(opening(behindMigration)).not.toMatch(/stuck|still running|terminate-op/);
    const onFailing = await says(await open({ "others-prod/more.yaml": m.configMap("more") }), /others-prod/);
    expect(onFailing).toMatch(/`others-prod` \|.*\| fails/);

    const folder = await lab.clone(repository, "others");
    const { stdout, exitCode } = await lab.syncplan(folder, ["status", "--format", "json"]);
    const [failed] = JSON.parse(stdout).applications;
    expect([exitCode, failed]).toMatchObject([
      1,
      { name: "others-prod", condition: "failed", commit: bad.commit, pullRequest: bad.number },
    ]);
    expect(failed.plan.findings[0].rule).toBe("immutable-field");
    expect(await lab.syncplan(folder, ["status", "others-dev"])).toMatchObject({
      exitCode: 0,
      stdout: "1 of 1 Application synced and healthy.",
    });
  });

  test("a refresh of an ApplicationSet is no drift", async () => {
    const set = (url, team) => {
      const made = applicationSet(
        [{ git: { repoURL: url, revision: "main", directories: [{ path: "members/*" }] } }],
        "refresh-{{path.basename}}",
        "{{path}}",
      );
      Object.assign(made.metadata, { name: "refresh", labels: { team } });
      made.spec.template.spec.source.repoURL = url;
      return made;
    };
    const files = (url) =>
      texts({
        "apps.yaml": appFor(url, "refresh"),
        "refresh/set.yaml": set(url, "a"),
        "members/one/all.yaml": m.configMap("one"),
      });
    const repository = await lab.deploy("refresh", files, ["apps.yaml"]);
    await eventually(async () => expect(await statusOf("refresh-one")).toBeDefined());
    await kubectl("annotate", "applicationset", "refresh", "argocd.argoproj.io/application-set-refresh=true");
    await eventually(async () =>
      expect(JSON.stringify(await api(lab.tokens.token, "applications/refresh/managed-resources"))).toMatch(
        /project\\":\\"\\"/,
      ),
    );
    const { number } = await repository.openPull(texts({ "refresh/set.yaml": set(repository.url, "b") }));
    expect(await says(repository, number, /Compared with the cluster/)).not.toMatch(
      /git\.template|did not come from Git/,
    );
  });

  test("a hotfix behind a stuck sync leads with that, and is told when to act", async () => {
    const migrating = (tag) => [release(tag), hook({ image: `example.com/migrate:${tag}` })];
    const { repository, open, merge, land, says } = await repositoryOf("hotfix", { hotfix: migrating("1") });
    const bad = await land({ "hotfix/all.yaml": migrating("missing") });
    await says(bad.number, /stuck after.*Job `migrate`: `ImagePullBackOff`/s);
    const status = await lab.syncplan(await lab.clone(repository, "hotfix"), ["status"]);
    expect(status.stdout).toMatch(
      /^STUCK {2}hotfix.*ImagePullBackOff.*pull request 1.*Next: argocd app terminate-op hotfix/s,
    );

    const number = await open({ "hotfix/all.yaml": migrating("2") });
    const review = opening(await says(number, /### .*nothing deploys until the stuck sync of `hotfix` is terminated/));
    expect(review).toContain("argocd app terminate-op hotfix");
    expect(review).not.toMatch(/succeeds|syncs by itself/);
    const commit = await merge(number);
    await says(number, /held up by an earlier sync.*Due now.*terminate-op hotfix.*the next step is due/s);
    await kube("PATCH", `${ARGO}/applications/hotfix`, { status: { operationState: { phase: "Terminating" } } });
    await reaches(repository, commit, "success", DEPLOY);
    await says(number, /1\. ✅ After the merge: Terminate/);
    expect(await says(bad.number, /and then superseded/)).not.toContain("synced and healthy");
  });

  test("a hand fix that comes after the review brings a new one, and the merge is followed", async () => {
    const { repository, open, merge, says } = await repositoryOf("handfix", { handfix: release("1") });
    const number = await open({ "README.md": "Reworded" });
    expect(await repository.botComments(number)).toEqual([]);
    await kubectl("-n", "handfix", "set", "image", "deployment/web", "main=example.com/web:hotfix");
    await says(number, /undoes a live change to Deployment `web`/);
    await reaches(repository, await merge(number), "success", DEPLOY);
  });

  test("a check goes pending when the target moves within its reach, and a quota is seen from another repository", async () => {
    const named = (name, replicas) => edited(m.deployment(name), (one) => Object.assign(one.spec, { replicas }));
    const { repository, open, merge, says } = await repositoryOf("budget", { budget: [quota({ pods: "4" })] }, () => ({
      "budget/a.yaml": named("a", 1),
      "budget/b.yaml": named("b", 1),
    }));
    const [first, second] = [
      await open({ "budget/a.yaml": named("a", 3) }),
      await open({ "budget/b.yaml": named("b", 3) }),
    ];
    await says(second, /no problems found/);
    await merge(first);
    const review = await says(second, /warning to review.*quota/is);
    expect(review).not.toMatch(/\| succeeds \|/);
    const { head } = await repository.api("owner", "GET", `pulls/${second}`);
    const statuses = await repository.api("owner", "GET", `statuses/${head.sha}`);
    expect(statuses.filter(({ status }) => status === "pending").length).toBeGreaterThan(1);

    const destination = { server: "https://kubernetes.default.svc", namespace: "budget" };
    const files = (url) =>
      texts({
        "app.yaml": appFor(url, "budget-shop", { destination }),
        "budget-shop/all.yaml": named("shop", 0),
        ".syncplan.yaml": { repositories: [{ url: repository.url, revision: "main" }] },
      });
    const shop = await lab.deploy("budget-shop", files, ["app.yaml"]);
    await isHealthy("budget-shop");
    const { number } = await shop.openPull(texts({ "budget-shop/all.yaml": named("shop", 5) }));
    await eventually(async () => expect((await shop.botComments(number)).join()).toMatch(/quota.*budget/is));
  });

  test("a merge is not credited with its revert's health", async () => {
    const { repository, land, says } = await repositoryOf("credit", { credit: release("1") });
    const waiting = web(1, { image: "example.com/web:2", env: [{ name: "DB_HOST", value: "never" }] });
    const bad = await land({ "credit/all.yaml": waiting });
    await says(bad.number, /⏳ syncing/);
    await reaches(repository, (await land({ "credit/all.yaml": release("1") })).commit, "success", DEPLOY);
    expect(await says(bad.number, /reverted before a result was seen/)).not.toMatch(/synced and healthy|as predicted/);
  });

  test("an object that goes missing after it has moved is reported, and so is its recovery", async () => {
    const folders = { "race-from": [m.configMap("own"), m.configMap("moved")], "race-to": m.configMap("own") };
    // The prune can come in the middle of the other's apply, which then fails once.
    const { repository, land, says } = await repositoryOf("race", folders, (url) => ({
      "apps.yaml": Object.keys(folders).map((name) => appFor(url, name, RETRYING)),
    }));
    const moved = { ...m.configMap("moved"), metadata: { name: "moved", namespace: "race-from" } };
    const { number, commit } = await land({ "race-from/all.yaml": m.configMap("own"), "race-to/moved.yaml": moved });
    await eventually(async () =>
      expect((await statusOf("race-to")).operationState).toMatchObject({
        phase: "Succeeded",
        syncResult: { revision: commit },
      }),
    );
    // What the losing order leaves: the old owner's prune comes last.
    await kube("DELETE", "/api/v1/namespaces/race-from/configmaps/moved");
    await says(number, /out of sync after its sync.*ConfigMap `moved`/s);
    await api(lab.tokens.admin, "applications/race-to/sync", {});
    await says(number, /having recovered.*it has recovered/s);
    await reaches(repository, commit, "success", DEPLOY);
  });

  test("a new environment has not failed while its project is still on the way", async () => {
    const project = (...namespaces) => ({
      ...m.object("argoproj.io/v1alpha1", "AppProject", "late"),
      metadata: { name: "late", namespace: "argocd" },
      spec: {
        sourceRepos: ["*"],
        destinations: namespaces.map((namespace) => ({ server: "*", namespace })),
        clusterResourceWhitelist: [{ group: "*", kind: "*" }],
      },
    });
    const files = (url) =>
      texts({
        "apps.yaml": [appFor(url, "late-projects", { syncPolicy: {} }), appFor(url, "late-apps")],
        "late-projects/all.yaml": project("late-dev"),
        "late-apps/keep.yaml": m.configMap("keep"),
      });
    const repository = await lab.deploy("late", files, ["apps.yaml"]);
    await eventually(() => api(lab.tokens.admin, "applications/late-projects/sync", {}));
    await isHealthy("late-projects");
    const { number } = await repository.openPull(
      texts({
        "late-projects/all.yaml": project("late-dev", "late-qa"),
        "late-apps/qa.yaml": appFor(repository.url, "late-qa", { ...RETRYING, project: "late" }),
        "late-qa/all.yaml": release("1"),
      }),
    );
    const review = await says(repository, number, /syncplan/);
    expect(review).toContain("no problems found");
    expect(review).not.toContain("drift");
    const commit = await eventually(() => repository.merge(number, "squash"));
    await eventually(async () => expect((await statusOf("late-qa")).conditions[0].type).toBe("InvalidSpecError"));
    await says(repository, number, /`late-apps` \| ✅.*Due now.*Sync `late-projects`/s);
    await api(lab.tokens.admin, "applications/late-projects/sync", {});
    await says(repository, number, /`late-projects` \| ✅/);
    expect(await repository.state(commit, DEPLOY)).toBe("pending");
    // In place of the refresh that Argo CD makes every three minutes.
    await api(lab.tokens.admin, "applications/late-qa?refresh=normal");
    await says(repository, number, /`late-qa` \| ✅/);
    await reaches(repository, commit, "success", DEPLOY);
    expect(await repository.botComments(number)).toEqual([expect.not.stringContaining("failed")]);
  });

  test("a change of configuration is in effect only after a restart, and a later crash is reported", async () => {
    const reading = (main) => [
      m.use(release("1"), m.configMap("settings")),
      { ...m.configMap("settings"), data: { main } },
    ];
    const { repository, land, says } = await repositoryOf("restart", { restart: reading("one") });
    const { number, commit } = await land({ "restart/all.yaml": reading("two") });
    await says(number, /not in effect until its pods restart.*Due now.*rollout restart deployment\/web/s);
    await kubectl("-n", "restart", "rollout", "restart", "deployment/web");
    await reaches(repository, commit, "success", DEPLOY);

    const [pod] = (await kube("GET", "/api/v1/namespaces/restart/pods")).items.filter(
      ({ metadata }) => !metadata.deletionTimestamp,
    );
    const containerStatuses = [{ ...pod.status.containerStatuses[0], restartCount: 2 }];
    await kube("PATCH", `/api/v1/namespaces/restart/pods/${pod.metadata.name}/status`, {
      status: { containerStatuses },
    });
    await says(number, /its pods crash.*restarted 2 times.*git revert/s);
    await reaches(repository, commit, "failure", DEPLOY);
  });
});
