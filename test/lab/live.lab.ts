// Plans a pull request against a drifted cluster with a read-only token, then really merges it.

import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { plan } from "../../src/plan/index.ts";
import { formats, renderReport } from "../../src/report/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { writeScenario } from "../accuracy/random/world.ts";
import { GIT_ONLY } from "../support/git-only.ts";
import { api, eventually, logIn, SERVER } from "./access.ts";
import { ARGO } from "./argocd.ts";
import { SECRET_VALUE } from "./compare.ts";
import { kube } from "./kube.ts";
import { buildRepository } from "./repository.ts";

const DRIFTED = ["auto", "heal", "manual", "bystander"];
const LIMIT = "spec.template.spec.containers[main].resources.limits.memory";
const FREEZE = [{ kind: "deny", schedule: "* * * * *", duration: "1h", applications: ["live-heal"] }];

const scratch = mkdtempSync(join(tmpdir(), "syncplan-live-"));
const repo = `${process.env.LAB_STATE}/git/acme/live.git`;
const kubectl = (...args) => execa("kubectl", args);
const application = (id) => kube("GET", `${ARGO}/applications/live-${id}`);

/** 0 is deployed everywhere, 1 is merged but not synced on the manual Application, and 2 is the pull request. */
function world(version) {
  const app = (id, automated, options = []) => {
    const web = m.deployment("web");
    web.spec.replicas = 2;
    Object.assign(m.podSpec(web).containers[0], { resources: { limits: { memory: "256Mi" } } });
    if (version === 2 && id !== "bystander") m.podSpec(web).containers[0].image = "example.com/web:2.0";
    const pending = id === "manual" ? [m.configMap(version ? "arrived" : "leftover")] : [];
    const secret = m.secret("login");
    return {
      id,
      namespace: `live-${id}`,
      automated,
      options: ["CreateNamespace=true", ...options],
      resources: [web, m.configMap("settings"), secret, ...pending],
    };
  };
  const samples = parseAllDocuments(readFileSync(new URL("samples.yaml", import.meta.url), "utf8")).map((document) =>
    document.toJS(),
  );
  const marker = { ...m.configMap("marker"), data: { main: version === 2 ? "two" : "one" } };
  const broken = m.deployment("broken");
  m.podSpec(broken).containers[0].image = "example.com/broken:missing";
  const apps = [
    app("auto", { prune: true }),
    app("heal", { prune: true, selfHeal: true }),
    app("manual", undefined, ["ServerSideApply=true"]),
    app("bystander", { prune: true }),
    { ...app("untouched", { prune: true }), resources: [...samples, marker] },
    { ...app("ailing", { prune: true }), resources: [broken, marker] },
  ];
  return { name: "live", topology: "flat", apps, project: {} };
}

async function push(commit) {
  await execa("git", ["update-ref", "refs/heads/main", commit], { cwd: repo });
  await execa("redis-cli", ["del", "git-refs|https://git.example.com/acme/live.git|1.8.3.gz"]);
  await kubectl("annotate", "applications", "--all", "--overwrite", "argocd.argoproj.io/refresh=normal");
  for (const { id } of world(0).apps)
    await eventually(async () => expect((await application(id)).status?.sync?.revision).toBe(commit));
}

const syncedAt = (id, revision) =>
  eventually(async () =>
    expect((await application(id)).status.operationState).toMatchObject({
      phase: "Succeeded",
      syncResult: { revision },
    }),
  );

async function liveValues(id) {
  const web = await kube("GET", `/apis/apps/v1/namespaces/live-${id}/deployments/web`);
  const settings = await kube("GET", `/api/v1/namespaces/live-${id}/configmaps/settings`);
  return {
    [LIMIT]: m.podSpec(web).containers[0].resources.limits.memory,
    "spec.replicas": String(web.spec.replicas),
    "data.extra": settings.data.extra,
  };
}

const state = {};
const planOf = (id) => state.plan.applications.find(({ name }) => name === `live-${id}`);

beforeAll(async () => {
  Object.assign(state, await logIn());

  writeScenario(join(scratch, "live"), { base: world(0), head: world(1) });
  writeScenario(join(scratch, "next"), { base: world(1), head: world(2) });
  const { git, base, head: merged } = buildRepository(join(scratch, "live"), repo);
  git("--work-tree", join(scratch, "next/head"), "add", "--all");
  state.change = git("commit-tree", git("write-tree"), "-p", merged, "-m", "The pull request");

  await kubectl("apply", "-f", join(scratch, "live/base/apps"));
  await push(base);
  await api(state.admin, "applications/live-manual/sync", {});
  for (const { id } of world(0).apps) await syncedAt(id, base);
  await push(merged);
  // Without self-heal, Argo CD leaves drift alone only at the revision that it last synced.
  for (const id of ["auto", "bystander"]) {
    await api(state.admin, `applications/live-${id}/sync`, {});
    await syncedAt(id, merged);
  }

  // The window holds self-heal back, or the drift would be gone before the plan could see it.
  await kube("PATCH", `${ARGO}/appprojects/live`, { spec: { syncWindows: FREEZE } });
  await eventually(async () =>
    expect((await api(state.admin, "applications/live-heal/syncwindows")).canSync).toBe(false),
  );
  for (const id of DRIFTED) {
    await kubectl("-n", `live-${id}`, "set", "resources", "deployment/web", "--limits", "memory=1Gi");
    await kubectl("-n", `live-${id}`, "patch", "configmap/settings", "--patch", '{"data":{"extra":"by hand"}}');
    await kubectl(
      "-n",
      `live-${id}`,
      "patch",
      "secret/login",
      "--patch",
      '{"stringData":{"main":"canary-value-live"}}',
    );
    await kubectl("-n", `live-${id}`, "scale", "deployment/web", "--replicas", "5");
  }
  await push(merged);
  for (const id of DRIFTED) {
    await eventually(async () => {
      const { items } = await api(state.token, `applications/live-${id}/managed-resources`);
      expect(items.map(({ liveState }) => liveState).join()).toMatch(
        /(?=.*"replicas":5)(?=.*by hand)(?=.*kubectl-set)/s,
      );
    });
  }
  await eventually(async () =>
    expect(JSON.stringify(await api(state.token, "applications/live-ailing/resource-tree"))).toContain(
      "ImagePullBackOff",
    ),
  );

  const env = {
    ...GIT_ONLY,
    PATH: process.env.PATH,
    SYNCPLAN_CACHE_DIR: join(scratch, "cache"),
    ARGOCD_SERVER: SERVER,
    ARGOCD_AUTH_TOKEN: state.token,
  };
  state.request = { repo, base: "main", head: state.change, runtime: readRuntimeSettings(env) };
  state.plan = await plan(state.request);
});

test("the documented role can read, and cannot sync", async () => {
  await expect(api(undefined, "applications")).rejects.toThrow("401");
  await expect(api(state.token, "applications/live-manual/sync", {})).rejects.toThrow("403");
  expect(state.plan.applications.map(({ name, live }) => [name, live.checked])).toEqual(
    world(0)
      .apps.map(({ id }) => [`live-${id}`, true])
      .sort(),
  );
});

test.for([
  ["auto", "overwritten"],
  ["manual", "overwritten"],
  ["bystander", "overwritten"],
  ["heal", "self-healed"],
])("the drift of %s is found, with its managers", ([id, fate]) => {
  expect(
    planOf(id).live.drift.map(({ field, declared, live, manager, fate }) => [field, declared, live, manager, fate]),
  ).toEqual([
    ["data.extra", undefined, "by hand", "kubectl-patch", "kept"],
    ["data.main", "(hidden)", "(hidden)", "kubectl-patch", fate],
    ["spec.replicas", "2", "5", "kubectl", fate],
    [LIMIT, "256Mi", "1Gi", "kubectl-set", fate],
  ]);
});

test("an Application that nobody has touched shows no drift, in any kind", () => {
  const { live, sync, findings } = planOf("untouched");
  expect(new Set(sync.steps.flatMap(({ resources }) => resources.map(({ kind }) => kind))).size).toBeGreaterThan(12);
  expect(live).toEqual({ checked: true, drift: [], ridesAlong: [], conditions: [] });
  expect(sync.resources.map(({ name, action }) => `${action} ${name}`)).toEqual(["update marker"]);
  expect(findings.filter(({ severity }) => severity !== "note")).toEqual([]);
});

test("earlier merges ride along on the manual Application", () => {
  const { live, sync } = planOf("manual");
  expect(live.ridesAlong.map(({ name, action }) => `${action} ${name}`)).toEqual(["create arrived", "prune leftover"]);
  expect(sync.prunable.map(({ name }) => name)).toEqual(["leftover"]);
});

test("the state that the merge lands on is reported with its cause", () => {
  expect(planOf("ailing").live.conditions).toMatchObject([
    { category: "runtime", message: "Deployment `broken` is not healthy: ImagePullBackOff." },
  ]);
});

test("no Secret value reaches a report", async () => {
  for (const format of formats) expect(await renderReport(state.plan, format)).not.toMatch(SECRET_VALUE);
});

test("a token that Argo CD rejects leaves the rest of the plan standing", async () => {
  const { runtime } = state.request;
  const live = { ...runtime.live, servers: [{ ...runtime.live.servers[0], token: "expired" }] };
  const { applications } = await plan({ ...state.request, runtime: { ...runtime, live } });
  expect(applications.find(({ name }) => name === "live-auto")).toMatchObject({
    sync: { trigger: "automatic", outcome: "succeeds" },
    live: { checked: false, reason: expect.stringContaining("401") },
  });
});

test("after the real merge, each drifted field has met its fate", async () => {
  await kube("PATCH", `${ARGO}/appprojects/live`, { spec: { syncWindows: null } });
  await kubectl("annotate", "application", "live-heal", "--overwrite", "argocd.argoproj.io/refresh=normal");
  await eventually(async () =>
    expect(await liveValues("heal")).toMatchObject({ [LIMIT]: "256Mi", "spec.replicas": "2" }),
  );
  expect(await liveValues("auto")).toMatchObject({ [LIMIT]: "1Gi", "spec.replicas": "5" });

  await push(state.change);
  await api(state.admin, "applications/live-manual/sync", {});
  for (const id of DRIFTED) {
    await syncedAt(id, state.change);
    const predicted = planOf(id).live.drift.filter(({ resource }) => resource.kind !== "Secret");
    expect(await liveValues(id)).toEqual(
      Object.fromEntries(
        predicted.map(({ field, declared, live, fate }) => [field, fate === "kept" ? live : declared]),
      ),
    );
    expect(atob((await kube("GET", `/api/v1/namespaces/live-${id}/secrets/login`)).data.main)).toBe("canary-value-1");
  }
});
