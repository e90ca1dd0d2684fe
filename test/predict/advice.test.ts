import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import * as m from "../accuracy/random/manifests.ts";
import { AUTOMATED, bumped, edited, findingsOf, predict } from "./change.ts";

const web = m.deployment("web");
const hook = (manifest, annotations) => m.annotate(manifest, annotations);
const preSync = (manifest, more = {}) => hook(manifest, { [m.HOOK]: "PreSync", ...more });
const withSpec = (manifest, spec) => ({ ...manifest, spec: { ...manifest.spec, ...spec } });
const scaler = m.object("autoscaling/v2", "HorizontalPodAutoscaler", "web", {
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, maxReplicas: 9 },
});
const webhook = hook(
  m.object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "guard", {
    webhooks: [
      {
        name: "guard.example.com",
        sideEffects: "None",
        admissionReviewVersions: ["v1"],
        clientConfig: { url: "https://guard.example.com", caBundle: "Cg==" },
      },
    ],
  }),
  { "cert-manager.io/inject-ca-from": "web/guard" },
);

describe("advice comes with the change that brings the pattern in, and not with a later image bump", () => {
  test.for([
    ["install-hook-every-sync", /every sync/, [hook(m.job("seed"), { "helm.sh/hook": "pre-install" })]],
    [
      "install-hook-every-sync",
      /start at the same time/,
      [hook(m.job("a"), { "helm.sh/hook": "pre-install" }), hook(m.job("b"), { "helm.sh/hook": "pre-upgrade" })],
    ],
    ["migration-runs-again", /retry/, [preSync(m.job("migrate"))]],
    ["job-without-deadline", /for ever/, [preSync(m.job("task"))]],
    ["job-ttl", /out of sync/, [withSpec(m.job("task"), { ttlSecondsAfterFinished: 5 })]],
    ["job-name-per-commit", /nothing deletes/, [preSync(m.job("task-3f9c2ab"))]],
    ["hook-delete-policy", /fails every later sync/, [preSync(m.job("task"), { [m.DELETE_POLICY]: "HookSucceeded" })]],
    ["hook-delete-policy", /logs/, [preSync(m.job("task"), { [m.DELETE_POLICY]: "BeforeHookCreation,HookFailed" })]],
    ["mixed-hook-annotations", /wins over/, [preSync(m.job("task"), { "helm.sh/hook": "post-upgrade" })]],
    ["hook-recreates-resource", /It is a hook/, [preSync(m.service("db"))]],
    ["never-applied", /never runs/, [hook(m.job("task"), { [m.HOOK]: "Presync" })]],
    [
      "rolling-update-single-node-claim",
      /ReadWriteOnce/,
      [m.claim("data"), m.use(m.deployment("files"), m.claim("data"))],
    ],
    ["injected-field", /caBundle/, [webhook]],
    ["no-health-check", /no health check/, [m.inWave(m.widget("first", "example.com"), -1)]],
  ])("%s: %s", ([rule, words, added]) => {
    const messages = findingsOf(predict([web], [bumped(web), ...added]), rule).map(({ message }) => message);
    expect(messages.join("\n")).toMatch(words);
    const released = [web, ...added].map((one) => (m.podSpec(one) ? bumped(one) : one));
    expect(findingsOf(predict([web, ...added], released), rule)).toEqual([]);
  });

  test("a manual Application is told that a selective sync skips its new hook", () => {
    const manual = { spec: { syncPolicy: {} } };
    expect(
      findingsOf(predict([web], [bumped(web), preSync(m.job("task"))], manual), "selective-sync-skips-hooks"),
    ).toHaveLength(1);
    expect(findingsOf(predict([web], [bumped(web), preSync(m.job("task"))]), "selective-sync-skips-hooks")).toEqual([]);
  });

  test("a floating revision is new only in production", () => {
    const sources = [
      {
        repoURL: "https://charts.example.com",
        targetRevision: "1.x",
        revision: "1.2.0",
        follows: "floating",
        charts: [],
      },
    ];
    const count = (options) => findingsOf(predict([web], [bumped(web)], options), "floating-revision").length;
    expect([
      count({ renderAfter: { sources } }),
      count({ renderAfter: { sources }, environment: "dev" }),
      count({ render: { sources } }),
    ]).toEqual([1, 0, 0]);
  });
});

describe("configuration and restarts", () => {
  const settings = m.configMap("settings");
  const changed = { ...settings, data: { main: "two" } };
  const reader = m.use(m.deployment("web"), settings);
  const stale = (before, after = before) =>
    findingsOf(predict([settings, before], [changed, after]), "config-not-reloaded").length;

  test("a workload that reads a changed key keeps the old value", () => expect(stale(reader)).toBe(1));
  test("Reloader restarts it", () =>
    expect(stale(m.annotate(structuredClone(reader), { "reloader.stakater.com/auto": "true" }))).toBe(0));
  test("a checksum restarts it", () => {
    const summed = edited(reader, ({ spec }) =>
      Object.assign(spec.template.metadata, { annotations: { "checksum/config": "2" } }),
    );
    expect(stale(reader, summed)).toBe(0);
    expect(findingsOf(predict([settings, reader], [changed, summed]), "workloads-restart")).toHaveLength(1);
  });
  test("a hook that reads another key does not get an old copy", () => {
    const job = m.use(preSync(m.job("task")), settings);
    expect(
      findingsOf(
        predict([settings, job], [{ ...settings, data: { main: "one", more: "x" } }, job]),
        "hook-reads-old-copy",
      ),
    ).toEqual([]);
  });
});

describe("drift that the manifests foretell", () => {
  const fixed = withSpec(web, { replicas: 3 });
  const ignoring = (rule, ...options) => ({
    ...AUTOMATED,
    ignoreDifferences: [rule],
    syncPolicy: { ...AUTOMATED.syncPolicy, syncOptions: options },
  });

  test.for([
    scaler,
    m.object("keda.sh/v1alpha1", "ScaledObject", "web", { spec: { scaleTargetRef: { name: "web" } } }),
  ])("replicas beside a $kind, and the YAML that fixes it", (added) => {
    const [finding] = findingsOf(predict([fixed], [fixed, added]), "replicas-beside-autoscaler");
    expect(finding.severity).toBe("warning");
    const { ignoreDifferences, syncPolicy } = parse(finding.snippet).spec;
    expect(
      predict([fixed], [fixed, added], { specAfter: ignoring(ignoreDifferences[0], ...syncPolicy.syncOptions) })
        .verdict,
    ).toBe("pass");
  });

  test("an old conflict with an autoscaler is a note", () => {
    expect(findingsOf(predict([fixed, scaler], [bumped(fixed), scaler]), "replicas-beside-autoscaler")).toMatchObject([
      { severity: "note" },
    ]);
  });

  test("removing replicas drops to one", () => {
    expect(findingsOf(predict([fixed, scaler], [web, scaler]), "replicas-removed")).toHaveLength(1);
  });

  test.for([
    [
      "ignore-not-respected",
      {
        group: "apps",
        kind: "Deployment",
        jqPathExpressions: ['.spec.template.spec.containers[] | select(.name == "main") | .image'],
      },
    ],
    ["ignore-matches-nothing", { kind: "Deployment", jsonPointers: ["/spec/replicas"] }],
    ["ignore-matches-nothing", { group: "apps", kind: "Deployment", jsonPointers: ["/spec/replica"] }],
  ])("%s", ([rule, ignored]) => {
    expect(findingsOf(predict([fixed], [fixed], { specAfter: ignoring(ignored) }), rule)).toHaveLength(1);
    expect(findingsOf(predict([fixed], [fixed], { spec: ignoring(ignored) }), rule)).toEqual([]);
  });

  test("a rule that hides this very change is narrowed", () => {
    const spec = ignoring({ group: "apps", kind: "Deployment", jsonPointers: ["/spec/template", "/spec/replicas"] });
    const [{ snippet }] = findingsOf(predict([web], [bumped(web)], { spec }), "ignored-change");
    expect(parse(snippet).spec.ignoreDifferences).toEqual([
      { group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] },
    ]);
  });

  test("a rule for a field that only the cluster sets is fine", () => {
    expect(
      predict([web], [web], {
        specAfter: ignoring({ group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] }),
      }).verdict,
    ).toBe("pass");
  });

  test("a jq expression that never ends ignores nothing", () => {
    const spec = ignoring({ group: "apps", kind: "Deployment", jqPathExpressions: ["until(false; .)"] });
    expect(predict([web], [bumped(web)], { spec }).applications[0].sync.trigger).toBe("automatic");
  });

  test("a value that rotates is reported and kept out of the diff", () => {
    const secret = m.secret("login");
    const renderAfter = { unstable: [{ ref: { kind: "Secret", name: "login" }, paths: [["stringData", "main"]] }] };
    const plan = predict([secret], [{ ...secret, stringData: { main: "canary-value-2" } }], { renderAfter });
    expect(findingsOf(plan, "unstable-output")[0].snippet).toContain("/data/main");
    expect(plan.applications[0].diffs).toMatchObject([{ patch: "", folded: 1 }]);
  });
});
