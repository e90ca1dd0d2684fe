import { readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { newServers, SpareServer } from "../../src/io/api-server/supply.ts";
import { removeAbandonedScratch } from "../../src/io/disk/scratch.ts";
import { loadKubernetesApi } from "../../src/io/kubernetes.ts";
import { load } from "../../src/load/index.ts";
import { DEFAULT_KUBERNETES } from "../../src/model/config/defaults.ts";
import { AdmissionJudge } from "../../src/plan/admission.ts";
import { ApiServers } from "../../src/plan/api-servers.ts";
import { evaluatorsFor } from "../../src/plan/evaluators.ts";
import { plan } from "../../src/plan/index.ts";
import { PredictionStore } from "../../src/plan/prediction-store.ts";
import { withServedKinds } from "../../src/plan/served-kinds.ts";
import { renderReport } from "../../src/report/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { edited } from "../predict/change.ts";
import { runtime } from "../support/loading.ts";
import { raised, requestFor } from "../support/planning.ts";
import { tempFolder } from "../support/repository.ts";
import { serve } from "../support/servers.ts";
import { web } from "./policies.ts";

const WEB = "web/web.yaml";
const invalid = web(1, {}, { strategy: { rollingUpdate: { maxSurge: "1" } } });

/** Plans with real servers, and counts how many were started. */
async function counted(request) {
  const servers = newServers(request.runtime);
  const take = vi.spyOn(servers, "take");
  return { result: await plan(request, servers), started: take.mock.calls.length };
}

test("a new image tag starts no server", async () => {
  const { result, started } = await counted(requestFor({ [WEB]: web() }, { [WEB]: web(1, { image: "web:2" }) }));
  expect([result.verdict, started]).toEqual(["pass", 0]);
});

test("a server dies with its plan, and the same commit again starts none", async () => {
  const request = requestFor({ [WEB]: web() }, { [WEB]: invalid });
  const temporary = tempFolder();
  vi.stubEnv("TMPDIR", temporary);
  const first = await counted(request);
  vi.unstubAllEnvs();
  expect([raised(first.result), first.started]).toEqual([["error invalid-manifest"], 1]);
  expect(readdirSync(temporary)).toEqual([]);
  expect(await counted(request)).toEqual({ result: first.result, started: 0 });
});

test("a later push that changes only a tag starts none", async () => {
  const scaled = (image) => requestFor({ [WEB]: web() }, { [WEB]: web(2, { image }) });
  const first = scaled("web:2");
  expect((await counted(first)).started).toBe(1);
  const { result, started } = await counted({ ...scaled("web:3"), runtime: first.runtime });
  expect([result.verdict, started]).toEqual(["pass", 0]);
});

test("a pod with a `system-` PriorityClass is admitted by a server that has only just started", async () => {
  const critical = edited(web(), (copy) =>
    Object.assign(m.podSpec(copy), { priorityClassName: "system-cluster-critical" }),
  );
  const { result, started } = await counted(requestFor({ [WEB]: web() }, { [WEB]: critical }));
  expect([raised(result), started]).toEqual([[], 1]);
});

test.for(["auto", "required"])("without the programs, %s leaves the plan incomplete", async (mode) => {
  const env = { SYNCPLAN_API_SERVER: mode, SYNCPLAN_TOOLS_DIR: tempFolder(), PATH: "/usr/bin:/bin" };
  const { verdict, ledger } = await plan(requestFor({ [WEB]: web() }, { [WEB]: invalid }, env));
  expect([verdict, ledger.gaps[0].remedy]).toEqual(["incomplete", expect.stringContaining("doctor --install")]);
});

test("the nearest server stands in for a version that cannot be had, unless the exact one is required", async () => {
  const base = { [WEB]: web(), ".syncplan.yaml": { kubernetesVersion: "1.33" } };
  const planned = (mode) => plan(requestFor(base, { [WEB]: invalid }, { SYNCPLAN_API_SERVER: mode }));
  const result = await planned("auto");
  expect([raised(result), result.ledger.checks.standIns]).toEqual([
    ["error invalid-manifest"],
    [{ wanted: "1.33", used: "1.34" }],
  ]);
  expect((await planned("required")).verdict).toBe("incomplete");
});

test("a version that is only assumed takes the server at hand, even where one is required", async () => {
  const result = await plan(requestFor({ [WEB]: web() }, { [WEB]: invalid }, { SYNCPLAN_API_SERVER: "required" }));
  expect([raised(result), result.ledger.checks.standIns]).toEqual([["error invalid-manifest"], []]);
});

test("a prediction that a server of another version than the assumed one judged is reused", async () => {
  const request = { ...requestFor({ [WEB]: web() }, { [WEB]: web(2) }), reuseFrom: 1 };
  const inputs = await load(request);
  const store = PredictionStore.open(inputs, await evaluatorsFor(inputs), request);
  const judge = new AdmissionJudge(request, newServers(request.runtime), "", DEFAULT_KUBERNETES);
  await judge.servers.versionFor(DEFAULT_KUBERNETES);
  const outcomes = [{ checks: { gaps: [], askedOf: [DEFAULT_KUBERNETES] } }];
  store.keep(new Map([[store.circles[0].key, outcomes]]), judge);
  expect(await store.recall(store.circles[0], judge)).toEqual(outcomes);
});

test("a kind that is missing from a list read from the source is taken from that version's own server", async () => {
  const request = requestFor({ ".syncplan.yaml": { kubernetesVersion: "1.34" }, [WEB]: web() }, { [WEB]: web(2) });
  const [inputs, whole] = await Promise.all([load(request), loadKubernetesApi("1.34")]);
  const servers = new ApiServers(request, newServers(request.runtime));
  onTestFinished(() => servers.close());
  const isDeployment = ({ kind }) => kind === "Deployment";
  const derived = { ...whole, derived: true as const, resources: whole.resources.filter((one) => !isDeployment(one)) };
  const { resources } = await withServedKinds(derived, "1.34", inputs, servers);
  expect(resources.filter(isDeployment)).toEqual([
    { group: "apps", version: "v1", kind: "Deployment", namespaced: true },
  ]);
  expect(resources).toHaveLength(whole.resources.length);
});

test("with the server off, the heading says so and the risk is not low", async () => {
  const result = await plan(requestFor({ [WEB]: web() }, { [WEB]: web(2) }, { SYNCPLAN_API_SERVER: "off" }));
  expect([result.verdict, result.risk.level]).toEqual(["pass", "medium"]);
  expect((await renderReport(result, "markdown")).split("\n").find((line) => line.startsWith("#"))).toContain(
    "nothing was validated",
  );
});

test("a server that dies in mid-plan is replaced", async () => {
  const request = requestFor({ [WEB]: web() }, { [WEB]: invalid });
  const servers = newServers(request.runtime);
  let started = 0;
  const take = async (...args) => {
    const server = await servers.take(...args);
    if (started++ === 0) await server.stop();
    return server;
  };
  expect([raised(await plan(request, { take })), started]).toEqual([["error invalid-manifest"], 2]);
});

test("even without the sandbox, the server calls no address that a manifest names", async () => {
  const calls = [];
  const listener = await serve((_request, response) => response.end());
  listener.server.on("connection", () => calls.push("call"));
  const clientConfig = { url: listener.url.replace("http:", "https:") };
  const rules = [{ apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"] }];
  const webhook = (timeoutSeconds) =>
    m.object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "guard", {
      webhooks: [
        {
          name: "guard.example.com",
          sideEffects: "None",
          admissionReviewVersions: ["v1"],
          clientConfig,
          rules,
          timeoutSeconds,
        },
      ],
    });
  const definition = edited(m.widgetDefinition("example.com"), ({ spec }) => {
    spec.versions = [
      { ...spec.versions[0], name: "v2" },
      { ...spec.versions[0], storage: false },
    ];
    spec.conversion = { strategy: "Webhook", webhook: { clientConfig, conversionReviewVersions: ["v1"] } };
  });
  const widget = m.widget("one", "example.com");
  const change = { [WEB]: [webhook(6), definition, { ...widget, spec: { ...widget.spec, size: 2 } }] };
  const { result, started } = await counted(
    requestFor({ [WEB]: [webhook(5), definition, widget] }, change, { SYNCPLAN_SANDBOX: "false" }),
  );
  expect([result.verdict, started, calls]).toEqual(["pass", 1, []]);
  expect(result.ledger.checks.unevaluated).toContain("ValidatingWebhookConfiguration `guard`");
});

test("the service's spare server is handed out once", async () => {
  const spare = new SpareServer(runtime({ SYNCPLAN_API_SERVER: "auto" }), "1.34");
  spare.refill();
  const first = await spare.take("1.34", {});
  await first.stop();
  spare.refill();
  const second = await spare.take("1.34", {});
  expect([first.isRunning, second.isRunning]).toEqual([false, true]);
  await second.stop();
});

test("the spare server outlasts any idle time, and one that has lost its folder is replaced", async () => {
  const temporary = tempFolder();
  vi.stubEnv("TMPDIR", temporary);
  onTestFinished(() => void vi.unstubAllEnvs());
  const request = requestFor({ [WEB]: web() }, { [WEB]: invalid });
  const spare = new SpareServer(request.runtime, "1.34");
  onTestFinished(() => spare.close());
  const sockets = () => readdirSync(temporary, { recursive: true }).filter((path) => path.endsWith(".sock"));
  spare.refill();
  await vi.waitFor(() => expect(sockets()).toHaveLength(1), { timeout: 60_000 });
  const folder = join(temporary, sockets()[0].split("/")[0]);
  utimesSync(folder, 0, 0);
  await removeAbandonedScratch();
  expect(sockets()).toHaveLength(1);
  for (const socket of sockets()) rmSync(join(temporary, socket));
  expect(raised(await plan(request, spare))).toEqual(["error invalid-manifest"]);
});
