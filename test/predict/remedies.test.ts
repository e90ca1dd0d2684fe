// Advice is a claim. Each error comes with each remedy that its fix offers, and the plan after that remedy has no error.
import { describe, expect, test } from "vitest";
import { rules } from "../../src/predict/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { admissionPolicy, enforcing, quota, web as scaled } from "../admission/policies.ts";
import { sharedServer } from "../support/api-server.ts";
import { application, source } from "../support/manifests.ts";
import { app, findingOf, planner, raised } from "../support/planning.ts";
import { AUTOMATED, bumped, edited, predict } from "./change.ts";
import { custom, web, withPod } from "./objects.ts";

const real = planner(sharedServer());
const option = (manifest, options) => m.annotate(structuredClone(manifest), { [m.OPTIONS]: options });
const hook = (manifest, phase, wave = 0) =>
  m.annotate(structuredClone(manifest), { [m.HOOK]: phase, [m.WAVE]: String(wave) });
const wave = (manifest, number) => m.inWave(structuredClone(manifest), number);
const withSpec = (manifest, spec) => ({ ...manifest, spec: { ...manifest.spec, ...spec } });
const using = (workload, object) => edited(workload, (copy) => m.use(copy, object));
const adding = (...added) => predict([web], [bumped(web), ...added]);
const policy = (more) => ({ spec: { syncPolicy: { ...AUTOMATED.syncPolicy, ...more } } });
const renamed = (manifest) => ({ ...manifest, metadata: { name: "other" } });

const job = m.job("task");
const secret = m.secret("login");
const claim = m.claim("data");
const mounting = withPod({ volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] });
const after = hook(m.job("check"), "PostSync");
const large = m.object("v1", "ConfigMap", "large", { data: { text: "x".repeat(300_000) } });
const reselected = (workload) =>
  edited(workload, ({ spec }) =>
    Object.assign(spec.selector.matchLabels, Object.assign(spec.template.metadata.labels, { a: "b" })),
  );
const database = m.statefulSet("db");
const retaining = (whenScaled, replicas) =>
  withSpec(database, {
    replicas,
    persistentVolumeClaimRetentionPolicy: { whenScaled },
    volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claim.spec }],
  });
const definition = m.widgetDefinition("example.com");
const [stored] = definition.spec.versions;
const widget = m.widget("one", "example.com");
const coloured = edited(definition, ({ spec }) =>
  Object.assign(spec.versions[0].schema.openAPIV3Schema.properties.spec.properties, { colour: { type: "string" } }),
);
const serverSideDiff = { settings: { serverSideDiff: true } };
const scaler = custom("autoscaling/v2", "HorizontalPodAutoscaler", "api", {
  scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "api" },
  maxReplicas: 3,
});
const template = custom("templates.gatekeeper.sh/v1", "ConstraintTemplate", "owners", {
  crd: { spec: { names: { kind: "Owners" } } },
});
const constraint = custom("constraints.gatekeeper.sh/v1beta1", "Owners", "all");
const certificate = wave(custom("cert-manager.io/v1", "Certificate", "tls", { issuerRef: { name: "ca" } }), -1);
const issuer = custom("cert-manager.io/v1", "Issuer", "ca");
const project = (more) => ({
  project: { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }], ...more },
});
const classes = m.storageClass("late", true);
const lateClaim = m.claim("data", "late");
const WEB = "web/web.yaml";
const child = (finalizers) => ({
  ...application("child", source("child"), AUTOMATED),
  metadata: { name: "child", namespace: "argocd", finalizers },
});
const removingChild = (finalizers) =>
  real({ [WEB]: web, "web/child.yaml": child(finalizers), "child/a.yaml": web }, { "web/child.yaml": null });
const refusing = { syncPolicy: { automated: {}, syncOptions: ["FailOnSharedResource=true"] } };
const inWeb = { ...secret, metadata: { name: "login", namespace: "web" } };
const sharing = (change) =>
  real({ [WEB]: [web, secret], ...app("api", refusing), "api/a.yaml": m.deployment("api") }, change);
const FEW = {
  "few.rego": 'package main\ndeny contains "no" if input.spec.replicas > 3\n',
  ".syncplan.yaml": { rego: { paths: ["few.rego"] } },
};
const few = (most) => ({ "web/policy.yaml": admissionPolicy(`object.spec.replicas <= ${most}`) });
const hostHook = hook(withPod({ hostNetwork: true }, {}, job), "PreSync");
const full = (pods) => ({ "web/quota.yaml": quota({ pods }), "web/hook.yaml": after });
const revision = (targetRevision) => ({
  "apps/web.yaml": application("web", source("web", { targetRevision }), AUTOMATED),
});

/** [rule, the change that raises it, { words of its fix: the change with that remedy }]. "First" means on the target branch. */
const checkedBy = (source) =>
  predict([web, definition], [web, definition, widget, after], {
    settings: { healthScripts: [{ groupKind: "example.com/Widget", source, useOpenLibs: false }] },
  });

const REMEDIES = [
  [
    "annotation-too-large",
    () => adding(large),
    { "ServerSideApply=true": () => adding(option(large, "ServerSideApply=true")) },
  ],
  [
    "application-deleted",
    () => removingChild(["resources-finalizer.argocd.argoproj.io"]),
    { "first remove the finalizer": () => removingChild([]) },
  ],
  [
    "autoscaler-target-missing",
    () => adding(wave(scaler, -1), m.deployment("api")),
    { "in its workload's wave": () => adding(scaler, m.deployment("api"), after) },
  ],
  [
    "health-check-fails",
    () => checkedBy('if obj.spec then return {status = "Healthy"}'),
    { "Correct the script": () => checkedBy('return {status = "Healthy"}') },
  ],
  [
    "claim-in-use",
    () => predict([mounting, wave(claim, -1), after], [web, after], { config: { rules: { "data-loss": "note" } } }),
    {
      "Stop using the claim first": () =>
        predict([web, wave(claim, -1), after], [web, after], { config: { rules: { "data-loss": "note" } } }),
      "PruneLast=true": () =>
        predict([mounting, option(wave(claim, -1), "PruneLast=true"), after], [web, after], {
          config: { rules: { "data-loss": "note" } },
        }),
    },
  ],
  [
    "claim-not-bound",
    () => predict([web, classes], [mounting, classes, wave(lateClaim, -1)]),
    { "same phase and wave": () => predict([web, classes], [mounting, classes, lateClaim, after]) },
  ],
  [
    "claims-deleted-with-pods",
    () => predict([retaining("Delete", 3)], [retaining("Delete", 2)]),
    { "whenScaled: Retain": () => predict([retaining("Delete", 3)], [retaining("Retain", 2)]) },
  ],
  [
    "data-loss",
    () => predict([web, claim], [web]),
    { "Prune=false": () => predict([web, option(claim, "Prune=false")], [web]) },
  ],
  [
    "data-loss",
    () =>
      predict(
        [web, hook(claim, "PreSync"), hook(withPod(m.podSpec(mounting), {}, database), "PreSync")],
        [bumped(web), hook(claim, "PreSync"), hook(withPod(m.podSpec(mounting), {}, database), "PreSync")],
      ),
    {
      "hook: Skip": () => predict([mounting, hook(claim, "PreSync")], [bumped(mounting), hook(claim, "Skip")]),
    },
  ],
  [
    "database-not-ready",
    () => adding(m.service("db"), hook(withPod({}, { env: [{ name: "DB_HOST", value: "db" }] }, job), "PreSync")),
    {
      "in a wave after the database": () =>
        adding(m.service("db"), hook(withPod({}, { env: [{ name: "DB_HOST", value: "db" }] }, job), "Sync", 1)),
    },
  ],
  [
    "force-conflict",
    () => adding(option(secret, "Force=true,ServerSideApply=true")),
    {
      "Replace=true": () => adding(option(secret, "Force=true,ServerSideApply=true,Replace=true")),
      "ServerSideApply=false": () => adding(option(secret, "Force=true,ServerSideApply=true,ServerSideApply=false")),
      "remove `Force=true`": () => adding(option(secret, "ServerSideApply=true")),
    },
  ],
  [
    "hook-deadlock",
    () => adding(secret, hook(using(job, secret), "PreSync")),
    {
      "a PreSync hook in wave 0": () => adding(hook(secret, "PreSync"), hook(using(job, secret), "PreSync")),
      "a Sync hook in a later wave": () => adding(secret, hook(using(job, secret), "Sync", 1)),
      "on its own first": () => predict([web, secret], [bumped(web), secret, hook(using(job, secret), "PreSync")]),
    },
  ],
  [
    "immutable-field",
    () => predict([web, job], [web, bumped(job)]),
    {
      "Make the Job a hook": () => predict([web, job], [bumped(web), hook(bumped(job), "Sync")]),
      "a new name": () => predict([web, job], [web, renamed(bumped(job))]),
      "Force=true,Replace=true": () => predict([web, job], [web, option(bumped(job), "Force=true,Replace=true")]),
    },
  ],
  [
    "immutable-field",
    () => predict([web], [reselected(web)]),
    {
      "a new name": () => predict([web], [renamed(reselected(web))]),
      "Force=true,Replace=true": () => predict([web], [option(reselected(web), "Force=true,Replace=true")]),
    },
  ],
  [
    "immutable-field",
    () => predict([web, database], [web, reselected(database)]),
    { "delete statefulset db` and sync": () => adding(reselected(database)) },
  ],
  [
    "immutable-field",
    () => predict([definition], [withSpec(definition, { versions: [{ ...stored, name: "v2" }] })]),
    {
      "with `storage: false`": () =>
        predict(
          [definition],
          [
            withSpec(definition, {
              versions: [
                { ...stored, name: "v2" },
                { ...stored, storage: false },
              ],
            }),
          ],
        ),
    },
  ],
  [
    "invalid-file",
    () =>
      real({ [WEB]: web }, { "apps/web.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {\n" }),
    { "": () => real({ [WEB]: web }, revision("HEAD")) },
  ],
  [
    "invalid-manifest",
    () => predict([web], [withSpec(web, { replicas: "2" })]),
    { "the right type": () => predict([web], [withSpec(web, { replicas: 2 })]) },
  ],
  [
    "invalid-manifest",
    () => predict([definition, widget], [coloured, withSpec(widget, { colour: "red" })], serverSideDiff),
    {
      "the change to the CRD": () =>
        predict([coloured, widget], [coloured, withSpec(widget, { colour: "red" })], serverSideDiff),
    },
  ],
  [
    "missing-crd",
    () => adding(template, constraint),
    {
      "Merge ConstraintTemplate `owners` first": () => predict([web, template], [web, template, constraint]),
      "SkipDryRunOnMissingResource=true": () =>
        adding(template, option(wave(constraint, 1), "SkipDryRunOnMissingResource=true")),
    },
  ],
  [
    "missing-namespace",
    () => predict([web, m.namespace("extra")], [web, { ...secret, metadata: { name: "login", namespace: "extra" } }]),
    {
      "Declare the Namespace": () =>
        adding(m.namespace("extra"), { ...secret, metadata: { name: "login", namespace: "extra" } }),
    },
  ],
  [
    "operator-waits",
    () => adding(certificate, issuer),
    { "in Sync (wave -1) or earlier": () => adding(certificate, wave(issuer, -1)) },
  ],
  [
    "paused-workload",
    () => predict([web], [withSpec(web, { paused: true }), after]),
    { "in the last step": () => predict([web], [withSpec(web, { paused: true })]) },
  ],
  [
    "pod-refused",
    () => real({ [WEB]: web, "web/ns.yaml": enforcing("baseline") }, { [WEB]: [bumped(web), hostHook] }),
    {
      "in the pod template": () =>
        real({ [WEB]: web, "web/ns.yaml": enforcing("baseline") }, { [WEB]: [bumped(web), hook(job, "PreSync")] }),
      "first lower": () =>
        real({ [WEB]: web, "web/ns.yaml": enforcing("privileged") }, { [WEB]: [bumped(web), hostHook] }),
    },
  ],
  [
    "pod-refused",
    () => real({ [WEB]: scaled(2), ...full("2") }, { [WEB]: bumped(scaled(2)) }),
    {
      "raise the quota": () => real({ [WEB]: scaled(2), ...full("3") }, { [WEB]: bumped(scaled(2)) }),
      "`maxUnavailable` to 1": () =>
        real(
          { [WEB]: scaled(2), "web/quota.yaml": quota({ pods: "2" }) },
          { [WEB]: bumped(scaled(2, {}, { strategy: { rollingUpdate: { maxUnavailable: 1 } } })) },
        ),
    },
  ],
  [
    "policy-denied",
    () => real({ [WEB]: web, ...few(3) }, { [WEB]: scaled(5) }),
    {
      "Change the manifest": () => real({ [WEB]: web, ...few(3) }, { [WEB]: scaled(3) }),
      "first change the policy": () => real({ [WEB]: web, ...few(5) }, { [WEB]: scaled(5) }),
    },
  ],
  [
    "project-denied",
    () => predict([web], [web, classes], project({})),
    {
      "Allow it": () =>
        predict([web], [web, classes], project({ clusterResourceWhitelist: [{ group: "*", kind: "*" }] })),
    },
  ],
  [
    "prune-confirm",
    () => predict([web, option(secret, "Prune=confirm")], [web]),
    { "remove the option in an earlier change": () => predict([web, secret], [web]) },
  ],
  [
    "prune-everything",
    () => predict([web], []),
    { allowEmpty: () => predict([web], [], policy({ automated: { prune: true, allowEmpty: true } })) },
  ],
  [
    "rego-denied",
    () => real({ [WEB]: web, ...FEW }, { [WEB]: scaled(5) }),
    { "Change the manifest": () => real({ [WEB]: web, ...FEW }, { [WEB]: scaled(3) }) },
  ],
  [
    "removed-api",
    () => adding({ ...m.cronJob("report"), apiVersion: "batch/v1beta1" }),
    { "Use `batch/v1`": () => adding(m.cronJob("report")) },
  ],
  [
    "render-failed",
    () => real({ [WEB]: web }, { "web/kustomization.yaml": { resources: ["missing.yaml"] } }),
    { "": () => real({ [WEB]: web }, { "web/kustomization.yaml": { resources: ["web.yaml"] } }) },
  ],
  [
    "revision-missing",
    () => real({ [WEB]: web }, revision("v9")),
    { "a revision that exists": () => real({ [WEB]: web }, revision("HEAD")) },
  ],
  [
    "shared-resource",
    () => sharing({ "api/b.yaml": inWeb }),
    { "in one Application only": () => sharing({ [WEB]: [bumped(web), secret] }) },
  ],
  [
    "wave-deadlock",
    () => adding(using(m.deployment("api"), secret), wave(secret, 1)),
    {
      "in wave 0 or earlier": () => adding(using(m.deployment("api"), secret), secret, after),
      "on its own first": () =>
        predict([web, wave(secret, 1)], [web, wave(secret, 1), using(m.deployment("api"), secret)]),
    },
  ],
];

test("every rule that can be an error has its remedies here", () => {
  const errors = rules.filter(({ severity }) => severity === "error").map(({ id }) => id);
  // A conflict is git's to resolve, and leaves no plan to compare.
  expect([...new Set(["merge-conflict", ...REMEDIES.map(([rule]) => rule)])].sort()).toEqual(errors.sort());
});

describe.for(REMEDIES)("%s", ([rule, raise, remedies]) => {
  test.for(Object.entries(remedies))("%s", async ([words, remedy]) => {
    expect(findingOf(await raise(), rule)?.fix).toContain(words);
    const result = await remedy();
    expect(raised(result).filter((one) => one.startsWith("error") || one.endsWith(rule))).toEqual([]);
    expect(result.applications.map(({ sync }) => sync.outcome).filter((outcome) => outcome !== "succeeds")).toEqual([]);
  });
});

test("an object from someone else's chart gets a value or a command, and no new name", () => {
  const sources = [
    {
      repoURL: "https://charts.example.com",
      targetRevision: "1.0.0",
      revision: "1.0.0",
      follows: "merge",
      charts: [{ name: "shop", version: "1.0.0" }],
    },
  ];
  const { fix, message } = findingOf(
    predict([web], [reselected(web)], { render: { sources }, hasOrigin: false }),
    "immutable-field",
  );
  expect(fix).toBe(
    "If the chart has a value that keeps the old one, set that. Otherwise, after the merge run `kubectl -n web delete deployment web` and sync, which creates it anew.",
  );
  expect(message).toContain("from `{matchLabels: {app: web}}` to `{matchLabels: {a: b, app: web}}`");
});
