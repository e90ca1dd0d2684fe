import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { formats, renderReport } from "../../src/report/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { SECRET_VALUE } from "../lab/compare.ts";
import { edited } from "../predict/change.ts";
import { sharedServer } from "../support/api-server.ts";
import { app, findingOf, planner, predictJudged, raised, syncOf } from "../support/planning.ts";
import { tempFolder } from "../support/repository.ts";
import { serve } from "../support/servers.ts";
import { admissionPolicy, enforcing, fewReplicas, kyvernoPolicy, quota, web } from "./policies.ts";

const servers = sharedServer();
const plan = planner(servers);
const WEB = "web/web.yaml";
const platform = (...objects) => ({ ...app("platform"), "platform/all.yaml": objects.flat() });
const cpu = (amount) => ({ resources: { requests: { cpu: amount } } });

test("everyday mistakes fail as they do on a real API server, and their near misses do not", async () => {
  const rows = JSON.parse(readFileSync(new URL("mistakes.json", import.meta.url), "utf8"));
  const base = Object.assign(
    { [WEB]: web() },
    ...rows.map(({ name }) => ({ ...app(name), [`${name}/old.yaml`]: m.configMap("old") })),
  );
  const added = rows.map(({ name, manifest }) => [`${name}/new.yaml`, [manifest, m.configMap("new")]]);
  const result = await plan(base, Object.fromEntries(added));
  const outcomes = (outcomeOf) => Object.fromEntries(rows.map((row) => [row.name, outcomeOf(row)]));
  expect(outcomes(({ name }) => syncOf(result, name).outcome)).toEqual(
    outcomes(({ refusal }) => (refusal ? "fails" : "succeeds")),
  );
});

const service = (more) => m.object("v1", "Service", "web", { spec: { ports: [{ port: 80 }], ...more } });

test.for([
  ["an empty `loadBalancerClass`", service({}), service({ loadBalancerClass: "" })],
  ["an empty `internalTrafficPolicy`", service({}), service({ internalTrafficPolicy: "" })],
  ["an empty string for a number", web(), web(1, {}, { revisionHistoryLimit: "" })],
  ["an empty list for a map", web(), web(1, { securityContext: [] })],
])("%s reaches the server, which refuses it", async ([, before, after]) => {
  const result = await plan({ [WEB]: before }, { [WEB]: after });
  expect(raised(result)).toEqual(["error invalid-manifest"]);
});

test("the review names a write on which the server gives no verdict", async () => {
  const dualStack = service({ ipFamilyPolicy: "RequireDualStack" });
  const result = await plan({ [WEB]: service({}) }, { [WEB]: dualStack });
  expect(raised(result)).toEqual([]);
  expect(result.ledger.checks.unevaluated).toEqual(["the addresses that Service `web` asks for"]);
});

test("a refusal is quoted, on the line of its field", async () => {
  const cron = (schedule) => edited(m.cronJob("report"), (copy) => Object.assign(copy.spec, { schedule }));
  const finding = findingOf(await plan({ [WEB]: cron("0 3 * * *") }, { [WEB]: cron("0 3 L * *") }), "invalid-manifest");
  expect(finding).toMatchObject({ severity: "error", field: "spec.schedule", location: { path: WEB, line: 6 } });
  expect(finding.message).toContain('The API server says: `spec.schedule: Invalid value: "0 3 L * *"');
});

test("a load balancer keeps the port that the cluster gave it for health checks", async () => {
  const balancer = (spec) =>
    edited(m.service("web"), (copy) =>
      Object.assign(copy.spec, { type: "LoadBalancer", externalTrafficPolicy: "Local" }, spec),
    );
  for (const spec of [
    { sessionAffinity: "ClientIP" },
    { healthCheckNodePort: 31000 },
    { externalTrafficPolicy: "Cluster" },
  ])
    expect(raised(await plan({ [WEB]: balancer({}) }, { [WEB]: balancer(spec) }))).toEqual([]);
  const moved = await plan(
    { [WEB]: balancer({ healthCheckNodePort: 31000 }) },
    { [WEB]: balancer({ healthCheckNodePort: 31001 }) },
  );
  expect(raised(moved)).toEqual(["error immutable-field"]);
});

test("no error rests on a placeholder for an encrypted value", async () => {
  const secret = m.object("v1", "Secret", "login", { data: { main: "<path:vault#main>" } });
  const verdictOf = async (render) => (await predictJudged([web()], [web(), secret], { render }, servers)).verdict;
  expect([await verdictOf({}), await verdictOf({ placeholders: true })]).toEqual(["fail", "pass"]);
});

test("a message is classified before a Secret's values are taken out of it", async () => {
  const secret = (password) =>
    m.object("v1", "Secret", "login", { immutable: true, stringData: { output: "table", password } });
  const result = await plan({ [WEB]: secret("canary-one") }, { [WEB]: secret("canary-two") });
  expect(raised(result)).toEqual(["error immutable-field"]);
  expect(JSON.stringify(result)).not.toMatch(/canary|immu\(hidden/);
});

describe("a ValidatingAdmissionPolicy", () => {
  test("refuses the edit of an object that is older than it", async () => {
    const base = { [WEB]: web(5), ...platform(admissionPolicy("object.spec.replicas < 4")) };
    expect(raised(await plan(base, { [WEB]: web(6) }))).toEqual(["error policy-denied"]);
  });

  test("takes its parameters from a third Application", async () => {
    const policy = admissionPolicy("object.spec.replicas <= int(params.data.most)", {
      policy: { paramKind: { apiVersion: "v1", kind: "ConfigMap" } },
      binding: { paramRef: { name: "house-limits", namespace: "limits", parameterNotFoundAction: "Deny" } },
    });
    const limits = {
      ...app("limits"),
      "limits/a.yaml": m.object("v1", "ConfigMap", "house-limits", { data: { most: "3" } }),
    };
    const scaled = (replicas, more) => plan({ [WEB]: web(), ...platform(policy), ...more }, { [WEB]: web(replicas) });
    expect(raised(await scaled(4, limits))).toEqual(["error policy-denied"]);
    expect(raised(await scaled(3, limits))).toEqual([]);
    const without = await scaled(4, {});
    expect(raised(without)).toEqual([]);
    expect(without.ledger.checks.unevaluated.join()).toContain("`house` (its parameters are not in Git)");
  });

  test("can refuse a prune", async () => {
    const policy = admissionPolicy("oldObject.metadata.name != 'keep'", {
      resource: "configmaps",
      operations: ["DELETE"],
    });
    const pruning = (name) =>
      plan({ [WEB]: web(), "web/old.yaml": m.configMap(name), ...platform(policy) }, { "web/old.yaml": null });
    expect(findingOf(await pruning("keep"), "policy-denied").title).toContain("the deletion of ConfigMap `keep`");
    expect(syncOf(await pruning("other")).outcome).toBe("succeeds");
  });

  test("is only likely to refuse when it asks who writes", async () => {
    const policy = admissionPolicy("object.spec.replicas < 2 || request.userInfo.username == 'admin'");
    expect(raised(await plan({ [WEB]: web(), ...platform(policy) }, { [WEB]: web(2) }))).toEqual([
      "warning policy-denied",
    ]);
  });

  test("judges an image tag", async () => {
    const policy = admissionPolicy("!object.spec.template.spec.containers[0].image.endsWith(':latest')");
    const result = await plan({ [WEB]: web(), ...platform(policy) }, { [WEB]: web(1, { image: "web:latest" }) });
    expect(syncOf(result).outcome).toBe("fails");
  });

  test("never repeats a Secret's value", async () => {
    const [policy, binding] = admissionPolicy("size(object.data) < 2", { resource: "secrets" });
    policy.spec.validations[0].messageExpression = "'no: ' + object.data.main";
    const secret = m.secret("login");
    const result = await plan(
      { [WEB]: secret, ...platform(policy, binding) },
      { [WEB]: { ...secret, stringData: { ...secret.stringData, more: "x" } } },
    );
    expect(findingOf(result, "policy-denied").message).toContain("no: (hidden)");
    for (const format of formats) expect(await renderReport(result, format)).not.toMatch(SECRET_VALUE);
  });
});

describe("a quota", () => {
  const rolling = (image, rollingUpdate) => web(2, { ...cpu("500m"), image }, { strategy: { rollingUpdate } });
  const release = (hard, rollingUpdate) =>
    plan(
      { [WEB]: [quota(hard), rolling("web:1", rollingUpdate)] },
      { [WEB]: [quota(hard), rolling("web:2", rollingUpdate)] },
    );

  test("that is full stalls a rollout that needs a surge", async () => {
    expect(findingOf(await release({ "requests.cpu": "1" }, {}), "pod-refused").message).toContain(
      "while the old ones still run",
    );
    expect(raised(await release({ "requests.cpu": "1500m" }, {}))).toEqual([]);
    expect(raised(await release({ "requests.cpu": "1" }, { maxUnavailable: 1 }))).toEqual([]);
  });

  test("counts the pods of another Application in the namespace", async () => {
    const neighbour = edited(web(2, cpu("1")), (copy) =>
      Object.assign(copy.metadata, { name: "other", namespace: "web" }),
    );
    const base = { [WEB]: [quota({ cpu: "4" }), web(1, cpu("1"))], ...platform(neighbour) };
    const scaled = (replicas) => plan(base, { [WEB]: [quota({ cpu: "4" }), web(replicas, cpu("1"))] });
    expect(raised(await scaled(3))).toEqual(["warning pod-refused"]);
    expect(raised(await scaled(2))).toEqual([]);
  });

  test("counts a StatefulSet's claims", async () => {
    const database = (replicas) =>
      edited(m.statefulSet("db"), (copy) =>
        Object.assign(copy.spec, {
          replicas,
          volumeClaimTemplates: [{ metadata: { name: "data" }, spec: m.claim("data").spec }],
        }),
      );
    const scaled = (replicas) =>
      plan(
        { "web/quota.yaml": quota({ persistentvolumeclaims: "2" }), [WEB]: database(1) },
        { [WEB]: database(replicas) },
      );
    expect(raised(await scaled(3))).toEqual(["warning pod-refused"]);
    expect(raised(await scaled(2))).toEqual([]);
  });
});

test("a Namespace from elsewhere enforces Pod Security, on a CronJob too", async () => {
  const privileged = edited(m.cronJob("report"), (copy) => Object.assign(m.podSpec(copy), { hostNetwork: true }));
  const base = { [WEB]: m.cronJob("report"), "terraform/namespaces.yml": enforcing("baseline") };
  const config = (clusters) => ({ ".syncplan.yaml": { clusterManifests: [{ path: "terraform", clusters }] } });
  const raisedIn = async (clusters) => raised(await plan({ ...base, ...config(clusters) }, { [WEB]: privileged }));
  expect(await raisedIn(["in-*"])).toEqual(["warning newly-privileged", "warning pod-refused"]);
  expect(await raisedIn(["prod"])).toEqual(["warning newly-privileged"]);
});

test("a pod may state a priority only as its class does", async () => {
  const withPriority = (spec) =>
    plan({ [WEB]: web() }, { [WEB]: edited(web(), (copy) => Object.assign(m.podSpec(copy), spec)) });
  expect(raised(await withPriority({ priority: 5 }))).toEqual(["warning pod-refused"]);
  expect(
    raised(await withPriority({ priority: 5, priorityClassName: "from-elsewhere", runtimeClassName: "gvisor" })),
  ).toEqual(["warning undeclared-reference", "warning undeclared-reference"]);
});

test("a CRD in another Application judges its objects", async () => {
  const definition = m.widgetDefinition("example.com");
  definition.spec.versions[0].schema.openAPIV3Schema.properties.spec["x-kubernetes-validations"] = [
    { rule: "self.size != 4" },
  ];
  const widget = m.widget("one", "example.com");
  const result = await plan(
    { [WEB]: widget, ...platform(definition) },
    { [WEB]: { ...widget, spec: { ...widget.spec, size: 4 } } },
  );
  expect(findingOf(result, "invalid-manifest").message).toContain("failed rule: self.size != 4");
});

describe.each(["auto", "off"])("an integer past 53 bits, with the API server %s,", (mode) => {
  const LARGE = "9223372036854775807";
  const env = { SYNCPLAN_API_SERVER: mode };
  const unquoted = (object) => JSON.stringify(object).replaceAll(`"${LARGE}"`, LARGE);

  test("is a number in a CRD and in its objects", async () => {
    const definition = m.widgetDefinition("example.com");
    Object.assign(definition.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties, {
      limit: { type: "integer", format: "int64", maximum: LARGE },
    });
    const widget = m.widget("one", "example.com");
    const large = unquoted({ ...widget, spec: { ...widget.spec, limit: LARGE } });
    const created = await plan({ [WEB]: web() }, { "web/crd.yaml": unquoted(definition), "web/one.yaml": large }, env);
    const updated = await plan({ "web/crd.yaml": unquoted(definition), [WEB]: widget }, { [WEB]: large }, env);
    for (const result of [created, updated]) {
      expect([raised(result), syncOf(result).outcome]).toEqual([[], "succeeds"]);
      expect(result.assumptions.join()).not.toContain("failed");
    }
  });

  test("is no string, unless it has quotes", async () => {
    const settings = (id) => m.object("v1", "ConfigMap", "settings", { data: { id } });
    const planned = (text) => plan({ [WEB]: settings("1") }, { [WEB]: text }, env);
    expect(raised(await planned(unquoted(settings(LARGE))))).toEqual(["error invalid-manifest"]);
    expect(raised(await planned(JSON.stringify(settings(LARGE))))).toEqual([]);
  });
});

describe("Kyverno", () => {
  const scaledUnder = (...policies) => plan({ [WEB]: web(), ...platform(policies) }, { [WEB]: web(5) });

  test("refuses when it enforces, and warns when it audits", async () => {
    expect(findingOf(await scaledUnder(fewReplicas("Enforce")), "policy-denied")).toMatchObject({
      severity: "error",
      field: "spec.replicas",
    });
    expect(raised(await scaledUnder(fewReplicas("Audit")))).toEqual(["warning policy-warns"]);
  });

  test("mutates before it or the API server validates", async () => {
    const capping = kyvernoPolicy("cap", "Deployment", { mutate: { patchStrategicMerge: { spec: { replicas: 2 } } } });
    expect(
      raised(await scaledUnder(capping, fewReplicas("Enforce"), ...admissionPolicy("object.spec.replicas < 4"))),
    ).toEqual([]);
  });

  test("names a policy that calls out, and does not run it", async () => {
    const policy = fewReplicas("Enforce");
    policy.spec.rules[0].context = [{ name: "nodes", apiCall: { urlPath: "/api/v1/nodes" } }];
    const result = await scaledUnder(policy);
    expect(raised(result)).toEqual([]);
    expect(result.ledger.checks.unevaluated.join()).toContain("Kyverno policy `few`");
    expect(await renderReport(result, "markdown")).toMatch(/Checked.*Kyverno policy `few`/);
  });

  // The rest is Kyverno's alone to say, so no API server is asked.
  const judged = (policies, more = {}) =>
    plan({ [WEB]: web(), ...platform(policies), ...more }, { [WEB]: web(5) }, { SYNCPLAN_API_SERVER: "off" });
  const DENIED = ["error policy-denied"];

  test("enforces where an override's selector says so", async () => {
    const policy = fewReplicas("Audit");
    const namespaceSelector = { matchLabels: { tier: "strict" } };
    policy.spec.rules[0].validate.failureActionOverrides = [{ action: "Enforce", namespaceSelector }];
    const labelled = (tier) => ({
      "web/ns.yaml": { ...m.namespace("web"), metadata: { name: "web", labels: { tier } } },
    });
    expect(raised(await judged([policy], labelled("strict")))).toEqual(DENIED);
    expect(raised(await judged([policy], labelled("loose")))).toEqual(["warning policy-warns"]);
  });

  test("tells a Policy from a ClusterPolicy of the same name", async () => {
    const local = { ...fewReplicas("Enforce"), kind: "Policy", metadata: { name: "few", namespace: "web" } };
    expect(raised(await judged([fewReplicas("Audit"), local]))).toContain("error policy-denied");
  });

  test("honours an exception", async () => {
    const exception = m.object("kyverno.io/v2", "PolicyException", "large", {
      spec: {
        exceptions: [{ policyName: "few", ruleNames: ["few"] }],
        match: { any: [{ resources: { kinds: ["Deployment"], names: ["web"] } }] },
      },
    });
    expect(raised(await judged([fewReplicas("Enforce"), exception]))).toEqual([]);
  });

  test("runs a ValidatingPolicy, which denies unless it says otherwise", async () => {
    const [{ spec }] = admissionPolicy("object.spec.replicas < 4");
    expect(raised(await judged([m.object("policies.kyverno.io/v1", "ValidatingPolicy", "few", { spec })]))).toEqual(
      DENIED,
    );
  });

  test("runs the other policies beside one that it cannot load", async () => {
    const broken = kyvernoPolicy("broken", "Deployment", {
      validate: { failureAction: "Enforce", patern: 7, deny: 7 },
    });
    expect(raised(await judged([broken, fewReplicas("Enforce")]))).toEqual(DENIED);
    expect((await judged([broken])).verdict).toBe("incomplete");
  });

  test("never repeats a Secret's value, however Go escapes it", async () => {
    const policy = kyvernoPolicy("none", "Secret", {
      validate: { failureAction: "Enforce", message: "no: {{ request.object }}", deny: {} },
    });
    const secret = m.object("v1", "Secret", "login", { stringData: { main: "canary&<value>" } });
    const result = await plan(
      { [WEB]: web(), ...platform(policy) },
      { "web/login.yaml": secret },
      { SYNCPLAN_API_SERVER: "off" },
    );
    expect(raised(result)).toEqual(DENIED);
    expect(JSON.stringify(result)).not.toContain("canary");
  });
});

describe("Rego", () => {
  const FEW = 'package main\ndeny contains "too many" if input.spec.replicas > 3\n';
  const configured = (text) => ({
    [WEB]: web(),
    "policy/few.rego": text,
    ".syncplan.yaml": { rego: { paths: ["policy"] } },
  });
  const off = { SYNCPLAN_API_SERVER: "off" };

  test("comes from the target branch, whatever the change does to it", async () => {
    const result = await plan(configured(FEW), { [WEB]: web(5), "policy/few.rego": "package main\n" }, off);
    expect(raised(result)).toEqual(["error rego-denied"]);
  });

  test("from the operator sees the plan", async () => {
    const folder = tempFolder({
      "plan.rego": "package plan\nwarn contains app.name if { some app in input.applications }\n",
    });
    const result = await plan({ [WEB]: web() }, { [WEB]: web(2) }, { ...off, SYNCPLAN_REGO: folder });
    expect(findingOf(result, "rego-denied")).toMatchObject({ severity: "warning", message: "It says: `web`." });
  });

  test("reads the data files beside it", async () => {
    const base = {
      ...configured('package main\ndeny contains "too many" if input.spec.replicas > data.most\n'),
      "policy/limits.yml": "\uFEFF# Ours\r\nmost: 3\r\n",
    };
    expect(raised(await plan(base, { [WEB]: web(5) }, off))).toEqual(["error rego-denied"]);
    expect(raised(await plan(base, { [WEB]: web(3) }, off))).toEqual([]);
  });

  test("finds a data file of a folder under that folder's name", async () => {
    const text = 'package main\ndeny contains "too many" if input.spec.replicas > data.limits.most\n';
    const base = { ...configured(text), "policy/limits/data.json": '{"most": 3}' };
    expect(raised(await plan(base, { [WEB]: web(5) }, off))).toEqual(["error rego-denied"]);
  });

  test("fails the change that breaks it, on its file", async () => {
    const result = await plan(configured(FEW), { "policy/few.rego": "package main\ndeny {{" }, off);
    expect(result.verdict).toBe("fail");
    expect(result.findings[0].location.path).toBe("policy/few.rego");
  });

  test("reaches no address, even without the sandbox", async () => {
    const calls = [];
    const listener = await serve((_request, response) => response.end());
    listener.server.on("connection", () => calls.push("call"));
    const text = `package main\ndeny contains "x" if http.send({"method": "GET", "url": "${listener.url}"}).status_code == 500\n`;
    const result = await plan(configured(text), { [WEB]: web(2) }, { ...off, SYNCPLAN_SANDBOX: "false" });
    expect([result.verdict, calls]).toEqual(["incomplete", []]);
  });

  test("that does not compile leaves the plan incomplete", async () => {
    expect((await plan(configured("package main\ndeny {{"), { [WEB]: web(2) }, off)).verdict).toBe("incomplete");
  });
});
