import { applicationSchema } from "../../src/model/argocd/application.ts";
import type { Plan } from "../../src/model/plan.ts";
import { plan } from "../../src/plan/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { AUTOMATED, bumped, edited, predict } from "../predict/change.ts";
import { helm, runtime } from "../support/loading.ts";
import { application, chart, source } from "../support/manifests.ts";
import { type Files, Repository, tempFolder } from "../support/repository.ts";

type Case = () => Plan | Promise<Plan>;

/** One function of a parameter gives both cases, so that they differ in that alone. */
function differing<T>(change: (value: T) => Plan | Promise<Plan>, firing: T, nearMiss: T): [Case, Case] {
  return [() => change(firing), () => change(nearMiss)];
}

/** For the rules that need a real repository. `meanwhile` lands on the target branch after the change has left it. */
function planFiles(base: Files, change: Files, { meanwhile = {}, env = {} } = {}) {
  const repository = new Repository({ "app.yaml": application("web", source("web"), AUTOMATED), ...base });
  repository.branch("change", change);
  repository.commit(meanwhile);
  return plan({ repo: repository.path, base: "main", head: "change", runtime: runtime(env) });
}

const web = m.deployment("web");
const settings = m.configMap("settings");
const withSpec = (manifest, spec) => ({ ...manifest, spec: { ...manifest.spec, ...spec } });
const annotated = (manifest, annotations) => m.annotate(structuredClone(manifest), annotations);
const preSync = (manifest, more = {}) => annotated(manifest, { [m.HOOK]: "PreSync", ...more });
const task = preSync(m.job("task"));
const threeReplicas = withSpec(web, { replicas: 3 });
const scaler = m.object("autoscaling/v2", "HorizontalPodAutoscaler", "web", {
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, maxReplicas: 9 },
});

/** A release of `web` that brings these manifests along. */
const adding = (...added) => predict([web], [bumped(web), ...added]);

const ignoring = (rule, syncOptions = []) => ({
  ignoreDifferences: [rule],
  syncPolicy: { ...AUTOMATED.syncPolicy, syncOptions },
});
const REPLICAS = { group: "apps", kind: "Deployment", jsonPointers: ["/spec/replicas"] };

const refOf = ({ apiVersion, kind, metadata }) => ({
  group: apiVersion.split("/").at(-2) ?? "",
  kind,
  namespace: "web",
  name: metadata.name,
});

/** What Argo CD reports when `objects` are in the cluster and were last applied as `applied`. */
function live(objects, { applied = objects, ...more } = {}) {
  const resources = objects.map((object, index) => ({
    ref: refOf(object),
    text: JSON.stringify(
      annotated(object, { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(applied[index]) }),
    ),
    target: applied[index],
  }));
  const object = applicationSchema.parse(application("web", source("web"), AUTOMATED));
  const nodes = resources.map(({ ref }) => ({ ref }));
  return { checked: true, object, health: "Healthy", conditions: [], resources, nodes, ...more };
}

const database = (whenScaled) =>
  withSpec(m.statefulSet("db"), {
    replicas: 3,
    persistentVolumeClaimRetentionPolicy: { whenScaled },
    volumeClaimTemplates: [{ metadata: { name: "data" }, spec: m.claim("data").spec }],
  });

const webhook = (clientConfig) =>
  annotated(
    m.object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "guard", {
      webhooks: [{ name: "guard.example.com", sideEffects: "None", admissionReviewVersions: ["v1"], clientConfig }],
    }),
    { "cert-manager.io/inject-ca-from": "web/guard" },
  );
const GUARD = { url: "https://guard.example.com" };

const certificate = m.object("cert-manager.io/v1", "Certificate", "tls", { spec: { secretName: "tls" } });

const encrypted = (data: string) =>
  `tag: ENC[AES256_GCM,data:${data},iv:AA==,tag:AA==,type:str]\nsops: {mac: a, version: 3.9.0}\n`;

const declaredPlugin = (command: string) => ({
  "argocd/values.yaml": { configs: { cmp: { plugins: { p: { generate: { command: [command] } } } } } },
});

/** A chart that overrides `replicas` of a dependency, whose next version reads `key`. */
async function bumpingDependency(key: string) {
  const url = "https://charts.example.com";
  const charts = tempFolder({
    ...chart("1/db", { replicas: 1 }),
    ...chart("2/db", { [key]: 1 }, { version: "2.0.0" }),
  });
  await helm(charts, "package", "1/db", "2/db");
  const using = (version: string) => ({
    "web/Chart.yaml": {
      ...{ apiVersion: "v2", name: "web", version: "1.0.0" },
      dependencies: [{ name: "db", version, repository: url }],
    },
  });
  const base = { ...using("1.0.0"), "web/values.yaml": { db: { replicas: 3 } } };
  return planFiles(base, using("2.0.0"), { env: { SYNCPLAN_LOCAL_REPOSITORIES: `${url}=${charts}` } });
}

/** For each rule: a small change in which it fires, and a near miss in which it must not. */
export const CONSTRUCTED: Record<string, [fires: Case, nearMiss: Case]> = {
  "version-assumed": differing(
    (argocdFrom) =>
      predict([web, settings], [web], {
        spec: { syncPolicy: { automated: { prune: true }, syncOptions: ["Prune=false"] } },
        argocdFrom,
      }),
    "assumed",
    "configuration",
  ),
  "already-unhealthy": differing(
    (status) => {
      const nodes = [{ ref: refOf(web), health: { status, message: "exceeded its progress deadline" } }];
      return predict([web], [web, m.inWave(m.configMap("later"), 1)], { live: live([web], { nodes }) });
    },
    "Degraded",
    "Healthy",
  ),
  "claims-deleted-with-pods": differing(
    (policy) => predict([database(policy)], [withSpec(database(policy), { replicas: 2 })]),
    "Delete",
    "Retain",
  ),
  "config-not-reloaded": differing(
    (data) => {
      const reader = m.use(m.deployment("web"), settings);
      return predict([settings, reader], [{ ...settings, data }, reader]);
    },
    { main: "two" },
    { main: "one", unread: "two" },
  ),
  "drift-overwritten": differing(
    (replicas) =>
      predict([threeReplicas], [bumped(threeReplicas)], {
        live: live([withSpec(web, { replicas })], { applied: [threeReplicas] }),
      }),
    5,
    3,
  ),
  "dropped-value": differing(bumpingDependency, "replicaCount", "replicas"),
  "duplicate-resource": differing((data) => adding(settings, { ...settings, data }), { main: "two" }, settings.data),
  "encrypted-change": differing(
    (change) => {
      const app = application("web", source("web", { helm: { valueFiles: ["secrets://secret.yaml"] } }));
      return planFiles(
        { ...chart("web", { tag: "", size: 1 }), "app.yaml": app, "web/secret.yaml": encrypted("AAA") },
        change,
      );
    },
    { "web/secret.yaml": encrypted("BBB") },
    { "web/values.yaml": { tag: "", size: 2 } },
  ),
  "floating-revision": differing(
    (follows) => {
      const sources = [
        { repoURL: "https://charts.example.com", targetRevision: "1.x", revision: "1.2.0", follows, charts: [] },
      ];
      return predict([web], [bumped(web)], { renderAfter: { sources } });
    },
    "floating",
    "pinned",
  ),
  "health-unknown": differing((wave) => adding(m.inWave(structuredClone(certificate), wave)), -1, 0),
  "hook-delete-policy": differing(
    (policy) => adding(annotated(task, { [m.DELETE_POLICY]: policy })),
    "HookSucceeded",
    "BeforeHookCreation,HookSucceeded",
  ),
  "hook-recreates-resource": differing((kind) => adding(preSync(kind("db"))), m.claim, m.job),
  "ignore-matches-nothing": differing(
    (group) => predict([threeReplicas], [threeReplicas], { specAfter: ignoring({ ...REPLICAS, group }) }),
    "",
    "apps",
  ),
  "ignore-not-respected": differing(
    (options) => predict([threeReplicas], [threeReplicas], { specAfter: ignoring(REPLICAS, options) }),
    [],
    ["RespectIgnoreDifferences=true"],
  ),
  "injected-field": differing((config) => adding(webhook(config)), { ...GUARD, caBundle: "Cg==" }, GUARD),
  "install-hook-every-sync": differing(
    (hook) => adding(annotated(m.job("seed"), { "helm.sh/hook": hook })),
    "pre-install",
    "pre-install,pre-upgrade",
  ),
  "invalid-file": differing(
    (destination) =>
      planFiles({ "web/web.yaml": web }, { "app.yaml": application("web", source("web"), { destination }) }),
    "in-cluster",
    { name: "in-cluster", namespace: "web" },
  ),
  "job-name-per-commit": differing((name) => adding(preSync(m.job(name))), "task-3f9c2ab", "task"),
  "hook-deletes-itself": differing(
    (argocd) => predict([web], [bumped(web), withSpec(task, { ttlSecondsAfterFinished: 0 })], { argocd }),
    "2.14",
    "3.0",
  ),
  "job-ttl": differing((spec) => adding(withSpec(m.job("task"), spec)), { ttlSecondsAfterFinished: 600 }, {}),
  "job-without-deadline": differing((spec) => adding(withSpec(task, spec)), {}, { activeDeadlineSeconds: 600 }),
  "live-not-checked": differing(
    (state) => predict([web], [bumped(web)], { live: state }),
    { checked: false, cause: { kind: "argocd-lacks-application" } },
    live([web]),
  ),
  "merge-conflict": differing(
    (path) =>
      planFiles(
        { "web/web.yaml": web },
        { "web/web.yaml": bumped(web) },
        { meanwhile: { [path]: bumped(bumped(web)) } },
      ),
    "web/web.yaml",
    "docs/web.yaml",
  ),
  "migration-runs-again": differing((name) => adding(preSync(m.job(name))), "migrate", "notify"),
  "mixed-hook-annotations": differing((hook) => adding(annotated(task, hook)), { "helm.sh/hook": "post-upgrade" }, {}),
  "never-applied": differing((hook) => adding(annotated(task, { [m.HOOK]: hook })), "Presync", "PreSync"),
  "no-health-check": differing((wave) => adding(m.inWave(m.widget("first", "example.com"), wave)), -1, 0),
  "not-checked": differing(
    (generator) => {
      const spec = { generators: [generator], template: application("preview", source("web")) };
      const set = m.object("argoproj.io/v1alpha1", "ApplicationSet", "previews", { spec });
      return planFiles({ "web/web.yaml": web }, { "set.yaml": set });
    },
    { pullRequest: {} },
    { list: { elements: [] } },
  ),
  "operation-in-progress": differing(
    (stuck) => {
      const operation = { phase: "Running", message: "", startedAt: "2026-03-02T11:00:00Z", failed: [], stuck };
      return predict([web], [bumped(web)], { live: live([web], { operation }) });
    },
    {},
    undefined,
  ),
  "still-failing": differing(
    (failed) => {
      const operation = { phase: "Failed", message: "", startedAt: "2026-03-02T11:00:00Z", failed: [refOf(failed)] };
      return predict([web, settings], [bumped(web), settings], { live: live([web, settings], { operation }) });
    },
    settings,
    web,
  ),
  "plugin-changed": differing(
    (change) =>
      planFiles(
        {
          "app.yaml": application("web", source("web", { plugin: { name: "p" } })),
          "web/a": "",
          ...declaredPlugin("old"),
        },
        change,
      ),
    declaredPlugin("new"),
    { "web/a": "edited" },
  ),
  "replicas-beside-autoscaler": differing((workload) => predict([workload], [workload, scaler]), threeReplicas, web),
  "replicas-removed": differing((replicas) => predict([withSpec(web, { replicas }), scaler], [web, scaler]), 3, 1),
  "revert-fails": differing(
    (immutable) => predict([settings], [{ ...settings, data: { main: "two" }, immutable }]),
    true,
    false,
  ),
  "rides-along": differing(
    (deployed) => predict([web, settings], [bumped(web), settings], { live: live(deployed) }),
    [web],
    [web, settings],
  ),
  "rolling-update-single-node-claim": differing(
    (type) => adding(m.claim("data"), withSpec(m.use(m.deployment("files"), m.claim("data")), { strategy: { type } })),
    "RollingUpdate",
    "Recreate",
  ),
  "selective-sync-skips-hooks": differing(
    (spec) => predict([web], [bumped(web), task], { spec }),
    { syncPolicy: {} },
    AUTOMATED,
  ),
  "unstable-output": differing(
    (paths) => {
      const secret = m.secret("login");
      const unstable = paths.map((path) => ({ ref: { kind: "Secret", name: "login" }, paths: [path] }));
      return predict([secret], [{ ...secret, stringData: { main: "canary-value-2" } }], { renderAfter: { unstable } });
    },
    [["stringData", "main"]],
    [],
  ),
  "unwatched-namespace": differing(
    (namespace) => {
      const blog = { ...application("blog", source("web")), metadata: { name: "blog", namespace } };
      return planFiles({ "web/web.yaml": web }, { "blog.yaml": blog });
    },
    "blog",
    "argocd",
  ),
  "workloads-restart": differing(
    (part) => predict([web], [edited(web, (copy) => Object.assign(part(copy), { annotations: { note: "new" } }))]),
    (workload) => workload.spec.template.metadata,
    (workload) => workload.metadata,
  ),
};
