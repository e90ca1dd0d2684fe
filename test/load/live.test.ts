import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { plan } from "../../src/plan/index.ts";
import { renderReport } from "../../src/report/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { AUTOMATED, bumped, findingsOf } from "../predict/change.ts";
import { loadChange, runtime } from "../support/loading.ts";
import { application, applicationSet, chart, IN_CLUSTER, source } from "../support/manifests.ts";
import { Repository, tempFolder } from "../support/repository.ts";
import { serve } from "../support/servers.ts";

const web = m.deployment("web");
const app = (name, status = {}, spec = AUTOMATED) => ({ ...application(name, source(name), spec), status });

/** Answers as Argo CD's API does. `live` holds each Application's objects, or a status to refuse it with. */
function argocd({ applications, live = {}, nodes = [], clusters = [], projects = [], version = "v3.4.3+1801122" }) {
  return (request, response) => {
    const [, name, part] = /applications\/([^/]+)\/([\w-]+)/.exec(request.url) ?? [];
    const objects = live[name] ?? [web];
    if (request.headers.authorization !== "Bearer token") return response.writeHead(401).end();
    if (objects === "slow") return undefined;
    if (typeof objects === "number") return response.writeHead(objects).end();
    const refOf = ({ apiVersion, kind, metadata }) => ({
      group: apiVersion.split("/").at(-2),
      kind,
      namespace: name,
      name: metadata.name,
    });
    const { pathname, searchParams } = new URL(request.url, "http://argocd");
    const last = pathname.split("/").at(-1);
    if (last === "version") return response.end(JSON.stringify({ Version: version }));
    if (/applications\/[^/]+$/.test(pathname)) {
      const isAsked = ({ metadata }) =>
        metadata.name === last && metadata.namespace === searchParams.get("appNamespace");
      return response
        .writeHead(200, { "content-encoding": "gzip" })
        .end(gzipSync(JSON.stringify(applications.find(isAsked))));
    }
    const listed = applications.map(({ metadata, spec, status }) => ({
      metadata: { labels: null, annotations: null, ...metadata },
      spec,
      status: { sync: status?.sync },
    }));
    const lists = { applications: listed, clusters, projects };
    const resources = objects.map((object) => ({
      ...refOf(object),
      liveState: JSON.stringify(object),
      targetState: JSON.stringify(object),
    }));
    const tree = {
      nodes: [...objects.map(refOf).filter((ref) => !nodes.some(({ kind }) => kind === ref.kind)), ...nodes],
    };
    return response.end(JSON.stringify(part === "resource-tree" ? tree : { items: part ? resources : lists[last] }));
  };
}

function planWith(env, base = {}, change = {}) {
  const repository = new Repository({
    "apps/all.yaml": [app("a"), app("b")],
    "a/web.yaml": web,
    "b/web.yaml": web,
    ...base,
  });
  repository.branch("change", { "a/web.yaml": bumped(web), "b/web.yaml": bumped(web), ...change });
  return plan({ repo: repository.path, base: "main", head: "change", runtime: runtime(env) });
}

async function planAgainst(state, base = {}, change = {}, env = {}) {
  const { url, requests } = await serve(argocd({ applications: [app("a"), app("b")], ...state }));
  const result = await planWith({ ARGOCD_SERVER: url, ARGOCD_AUTH_TOKEN: "token", ...env }, base, change);
  expect(requests.filter(({ method, url }) => method !== "GET" || url.includes("refresh"))).toEqual([]);
  return result;
}

const reasons = ({ applications }) => applications.map(({ live }) => live.reason ?? "checked");

describe("what production gets is looked for in the environment before", () => {
  const [stage, prod] = ["web-stage", "web-prod"].map((name) => app(name));
  const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();

  test.for([
    ["Healthy", bumped(web), "and has run it healthy for", true],
    ["Degraded", bumped(web), "but is Degraded", false],
    ["Healthy", web, "but does not run it yet", false],
  ])("%s: %#", async ([status, running, words, isProven]) => {
    const health = { status, lastTransitionTime: hoursAgo(5.5) };
    const result = await planAgainst(
      { applications: [{ ...stage, status: { health } }, prod], live: { "web-stage": [running] } },
      { "apps/all.yaml": [stage, prod], "web-stage/web.yaml": bumped(web), "web-prod/web.yaml": web },
      { "web-prod/web.yaml": bumped(web) },
    );
    expect(await renderReport(result, "markdown")).toContain(words);
    expect(findingsOf(result, "stage-skipped")).toHaveLength(isProven ? 0 : 1);
  });
});

describe("a fault costs only its own part", () => {
  test("a 403 on one Application", async () => {
    const result = await planAgainst({ live: { b: 403 } });
    expect([result.verdict, ...reasons(result)]).toEqual(["pass", "checked", expect.stringContaining("403")]);
  });

  test("a slow reply", async () => {
    const result = await planAgainst({ live: { a: "slow" } }, {}, {}, { SYNCPLAN_ARGOCD_TIMEOUT_SECONDS: "3" });
    expect(reasons(result)).toEqual([expect.stringContaining("within 3 seconds"), "checked"]);
  });

  test("an expired token", async () => {
    const result = await planAgainst({}, {}, {}, { ARGOCD_AUTH_TOKEN: "old" });
    expect(result).toMatchObject({
      verdict: "pass",
      applications: Array(2).fill({ sync: { outcome: "succeeds" }, live: { reason: expect.stringContaining("401") } }),
    });
  });

  test("a server that is down", async () => {
    const { url, server } = await serve(() => {});
    await once(server.close(), "close");
    expect(reasons(await planWith({ ARGOCD_SERVER: url, ARGOCD_AUTH_TOKEN: "token" }))).toEqual(
      Array(2).fill(expect.stringContaining("ECONNREFUSED")),
    );
  });
});

test("a private CA is trusted when it is named", async () => {
  const folder = tempFolder();
  const [key, cert] = ["tls.key", "tls.crt"].map((name) => join(folder, name));
  const request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const server = createServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    argocd({ applications: [app("a"), app("b")] }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const env = { ARGOCD_SERVER: `127.0.0.1:${server.address().port}`, ARGOCD_AUTH_TOKEN: "token" };
  expect(reasons(await planWith(env))[0]).toContain("SELF_SIGNED");
  expect(reasons(await planWith({ ...env, SYNCPLAN_ARGOCD_CA: cert }))).toEqual(["checked", "checked"]);
});

test("each of several instances is asked with its own token", async () => {
  const [one, two] = await Promise.all(["a", "b"].map((name) => serve(argocd({ applications: [app(name)] }))));
  const env = { SYNCPLAN_ARGOCD_SERVERS: `eu=${one.url},us-east=${two.url}`, SYNCPLAN_ARGOCD_TOKEN_EU: "token" };
  expect(() => runtime(env)).toThrow("SYNCPLAN_ARGOCD_TOKEN_US_EAST is not set");
  const result = await planWith({ ...env, SYNCPLAN_ARGOCD_TOKEN_US_EAST: "token" });
  expect(reasons(result)).toEqual(["checked", "checked"]);
});

test("a repository does not see an Application that has another source", async () => {
  const foreign = application("b", source("b", { repoURL: "https://git.example.com/other/team.git" }));
  const result = await planAgainst({ applications: [app("a"), foreign] });
  expect(reasons(result)).toEqual(["checked", expect.stringContaining("no such Application with this repository")]);
});

test("a chart repository gets its Applications and its Kubernetes version from Argo CD", async () => {
  const clusters = [{ name: "in-cluster", server: IN_CLUSTER, info: { serverVersion: "v1.30.2" } }];
  const { url } = await serve(
    argocd({ applications: [{ ...application("shop", source("chart"), AUTOMATED) }], live: { shop: [] }, clusters }),
  );
  const repository = new Repository(chart("chart"));
  repository.branch("change", {
    "chart/templates/version.yaml":
      "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: k8s-{{ .Capabilities.KubeVersion.Minor }} }\n",
  });
  const { applications } = await plan({
    repo: repository.path,
    base: "main",
    head: "change",
    runtime: runtime({ ARGOCD_SERVER: url, ARGOCD_AUTH_TOKEN: "token" }),
  });
  expect(applications).toMatchObject([
    { name: "shop", policy: { automated: true, assumed: false }, diffs: [{ name: "k8s-30" }] },
  ]);
});

describe("the plan starts from the live state", () => {
  const hook = m.annotate(m.use(m.job("task"), m.secret("login")), { [m.HOOK]: "PreSync" });

  test("a Secret that was merged and never synced makes a hook hang", async () => {
    const change = [{ "a/login.yaml": m.secret("login") }, { "a/task.yaml": hook }];
    expect((await planWith({}, ...change)).verdict).toBe("pass");
    expect((await planAgainst({}, ...change)).applications[0].sync.outcome).toBe("hangs");
  });

  test("a Secret that Git lacks is certain once Argo CD lists the unmanaged objects", async () => {
    const spec = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }], orphanedResources: {} };
    const verdict = async (state) => (await planAgainst(state, {}, { "a/task.yaml": hook })).verdict;
    expect(await verdict({})).toBe("warn");
    expect(await verdict({ projects: [{ metadata: { name: "default" }, spec }] })).toBe("fail");
    expect(await verdict({ nodes: [{ kind: "Secret", namespace: "a", name: "login" }] })).toBe("pass");
  });

  test("a tracked claim that Git no longer knows is pruned", async () => {
    const cautious = app("a", {}, { syncPolicy: { automated: {} } });
    const state = { applications: [cautious, app("b")], live: { a: [web, m.claim("forgotten")] } };
    const result = await planAgainst(
      state,
      { "apps/all.yaml": [cautious, app("b")] },
      { "apps/all.yaml": [app("a"), app("b")] },
    );
    expect(findingsOf(result, "data-loss")).toMatchObject([{ severity: "error", resource: { name: "forgotten" } }]);
  });

  test("a failure that is already waiting in the cluster does not block this change", async () => {
    const result = await planAgainst({ live: { a: [web, m.job("task")] } }, { "a/task.yaml": bumped(m.job("task")) });
    expect([result.verdict, result.applications[0].sync.outcome]).toEqual(["warn", "fails"]);
  });

  test("automated sync that was turned off by hand", async () => {
    const [{ sync, live }] = (await planAgainst({ applications: [app("a", {}, {}), app("b")] })).applications;
    expect([sync.trigger, live.conditions[0].category]).toEqual(["manual", "drift"]);
  });
});

describe("the state that the merge lands on", () => {
  const conditionsFor = async (phase, message, state = {}) =>
    (
      await planAgainst({
        applications: [app("a", { operationState: { phase, message, startedAt: "2026-03-02T12:00:00Z" } }), app("b")],
        ...state,
      })
    ).applications[0].live.conditions;

  test("a forbidden comes with the command that confirms it", async () => {
    const message =
      'deployments.apps "web" is forbidden: User "system:serviceaccount:argocd:deployer" cannot patch resource "deployments" in API group "apps" in the namespace "a"';
    expect(await conditionsFor("Failed", message)).toMatchObject([
      {
        category: "permissions",
        command: "kubectl auth can-i patch deployments.apps -n a --as system:serviceaccount:argocd:deployer",
      },
    ]);
    expect(await conditionsFor("Failed", "resource :Secret is not permitted in project team")).toMatchObject([
      { category: "permissions" },
    ]);
  });

  test("a message is cut before the patch that it quotes", async () => {
    const conditions = await conditionsFor("Failed", 'error when applying patch: {"data":{"word":"canary-value-1"}}');
    expect(conditions).toMatchObject([
      { category: "runtime", message: "The last sync failed: error when applying patch." },
    ]);
  });

  test("a stuck operation, and a Deployment past its deadline", async () => {
    const owner = { group: "apps", kind: "Deployment", namespace: "a", name: "web" };
    const nodes = [
      { ...owner, health: { status: "Degraded", message: 'Deployment "web" exceeded its progress deadline' } },
      {
        kind: "Pod",
        namespace: "a",
        name: "web-1",
        parentRefs: [owner],
        info: [{ name: "Status Reason", value: "CrashLoopBackOff" }],
      },
    ];
    expect(
      (await conditionsFor("Running", "waiting for healthy state", { nodes })).map(({ message }) => message),
    ).toEqual([
      expect.stringContaining("has been stuck since"),
      "Deployment `web` is not healthy: CrashLoopBackOff, ProgressDeadlineExceeded.",
    ]);
  });
});

test("takes Argo CD's version from its server, before the configuration", async () => {
  const { url } = await serve(argocd({ applications: [], version: "v2.14.11+8283115" }));
  const env = { ARGOCD_SERVER: url, ARGOCD_AUTH_TOKEN: "token" };
  const { instances } = await loadChange({ ".syncplan.yaml": { argocdVersion: "3.1" } }, {}, { env });
  expect(instances).toMatchObject([{ argocdVersion: "2.14.11", argocdVersionFrom: "live" }]);
});

test("makes no Application for Argo CD's own cluster under a selector, unless it has a Secret", async () => {
  const selector = { matchLabels: { "argocd.argoproj.io/secret-type": "cluster" } };
  const files = { "set.yaml": applicationSet([{ clusters: { selector } }], "c-{{name}}", "c") };
  const namesWith = async (labels) => {
    const clusters = [
      { name: "in-cluster", server: IN_CLUSTER, labels },
      { name: "eu", server: "https://eu" },
    ];
    const { url } = await serve(argocd({ applications: [], clusters }));
    const { applications } = await loadChange(files, {}, { env: { ARGOCD_SERVER: url, ARGOCD_AUTH_TOKEN: "token" } });
    return applications.map(({ name }) => name);
  };
  expect(await namesWith({})).toEqual(["c-eu"]);
  expect(await namesWith({ role: "hub" })).toEqual(["c-eu", "c-in-cluster"]);
});

test("gives each of two Applications of one name its own state, under any name of the repository", async () => {
  const inNamespace = (namespace, path, status) => ({
    ...application("a", source(path, { repoURL: "git@mirror.example.com:acme/gitops.git" }), AUTOMATED),
    metadata: { name: "a", namespace },
    status: { health: { status } },
  });
  const applications = [inNamespace("red", "a", "Degraded"), inNamespace("blue", "b", "Healthy")];
  const { url } = await serve(argocd({ applications }));
  const inputs = await loadChange(
    {
      "apps.yaml": applications,
      "a/web.yaml": web,
      "b/web.yaml": web,
      ".syncplan.yaml": { aliases: ["git@mirror.example.com:acme/gitops.git"] },
    },
    { "a/web.yaml": bumped(web), "b/web.yaml": bumped(web) },
    { env: { ARGOCD_SERVER: url, ARGOCD_AUTH_TOKEN: "token" } },
  );
  expect(inputs.applications.map(({ name, live }) => `${name} ${live.health}`)).toEqual([
    "blue/a Healthy",
    "red/a Degraded",
  ]);
});
