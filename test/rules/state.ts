// Data and service that must survive a sync, and what must move together.
import { plan } from "../../src/plan/index.ts";
import { predict as predictFrom } from "../../src/predict/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { quota } from "../admission/policies.ts";
import { AUTOMATED, bumped, edited, evaluators, inputsOf, predict } from "../predict/change.ts";
import { custom, web, withPod } from "../predict/objects.ts";
import { sharedServer } from "../support/api-server.ts";
import { application, source } from "../support/manifests.ts";
import { requestFor } from "../support/planning.ts";

const servers = sharedServer();
const withSpec = (manifest, spec) => ({ ...manifest, spec: { ...manifest.spec, ...spec } });
const MOUNT = { name: "data", mountPath: "/data" };
const on = (volume, container = {}) =>
  withPod({ volumes: [{ name: "data", ...volume }] }, { volumeMounts: [MOUNT], ...container });
const claimed = (claimName, container?) => on({ persistentVolumeClaim: { claimName } }, container);
const moving =
  (workload, ...added) =>
  () =>
    predict([claimed("data"), m.claim("data")], [workload, m.claim("data"), ...added]);
const stateful = withSpec(withPod({}, { image: "example.com/web:1.0", volumeMounts: [MOUNT] }, m.statefulSet("db")), {
  volumeClaimTemplates: [m.claim("data")],
});
const upgrading =
  (from, to, volume = { persistentVolumeClaim: { claimName: "data" } }) =>
  () =>
    predict(...[from, to].map((image) => [on(volume, { image }), m.claim("data")]));
const three = withSpec(web, { replicas: 3 });
const forced = m.annotate(structuredClone(three), { [m.OPTIONS]: "Force=true,Replace=true" });
const rolling = (strategy) => () => predict([three], [withSpec(three, { strategy })]);

const replacing = (old) => () =>
  predict([old, m.service("web")], [{ ...three, metadata: { name: "shop" } }, m.service("web")]);

const small = withPod({}, { resources: { requests: { cpu: "100m" } } });
const scaler = (minReplicaCount) =>
  custom("keda.sh/v1alpha1", "ScaledObject", "web", { scaleTargetRef: { name: "web" }, minReplicaCount });
const limiting = (cpu) => () =>
  plan(
    requestFor(
      { "web/web.yaml": small, "web/scaler.yaml": scaler(5), "web/quota.yaml": quota({ "requests.cpu": "1" }) },
      { "web/quota.yaml": quota({ "requests.cpu": cpu }) },
    ),
    servers,
  );

const holding = (wanted, head) => () => {
  const inputs = inputsOf([web], [head]);
  inputs.applications[0].heldImages = [{ chart: "web", key: "image.tag", tag: "1.0", wanted }];
  return predictFrom(inputs, evaluators).plan;
};
const ownChart = (appVersion, args) => ({
  "web/Chart.yaml": { apiVersion: "v2", name: "web", version: "1.0.0", appVersion },
  "web/values.yaml": { image: { tag: "" } },
  "web/templates/web.yaml": withPod({}, { image: "web:{{ .Values.image.tag | default .Chart.AppVersion }}", args }),
});
const pinningOwn = (tag) => () => {
  const pinned = application("web", source("web", { helm: { valuesObject: { image: { tag } } } }), AUTOMATED);
  const base = { ...ownChart("1.4.0", ["--old"]), "apps/web.yaml": pinned };
  return plan(requestFor(base, ownChart("1.5.0", ["--new"]), { SYNCPLAN_API_SERVER: "off" }));
};
const relabelled = edited(web, ({ metadata }) => Object.assign(metadata, { labels: { chart: "web-2" } }));
const settings = (data) => m.object("v1", "ConfigMap", "settings", { data });
const reader = m.use(m.deployment("web"), settings({}), "envFrom");
const renaming = (data) => () => predict([reader, settings({ DB_HOST: "db.example.com" })], [reader, settings(data)]);
const granting = (role, name) => () =>
  predict(
    [web],
    [
      web,
      {
        ...m.roleBinding("all", role),
        roleRef: { kind: "ClusterRole", name: role },
        subjects: [{ kind: "Group", name }],
      },
    ],
  );
const restarting =
  (via, values = ["one", "two"]) =>
  () =>
    predict(...values.map((main) => [m.use(m.deployment("web"), settings({}), via), settings({ main })]));

const FINALIZED = application("db", source("db"));
const retiring = (change) => () =>
  plan(
    requestFor(
      {
        ".syncplan.yaml": { roots: [{ path: "sites", valueFiles: "values-*.yaml" }] },
        "sites/Chart.yaml": { apiVersion: "v2", name: "sites", version: "1.0.0" },
        "sites/templates/db.yaml": {
          ...FINALIZED,
          metadata: { name: "db", finalizers: ["resources-finalizer.argocd.argoproj.io"] },
        },
        "sites/values-east.yaml": "{}",
        "sites/values-west.yaml": "{}",
        "db/claim.yaml": m.claim("data"),
        "web/web.yaml": web,
      },
      change,
      { SYNCPLAN_API_SERVER: "off" },
    ),
  );

export const STATE = {
  "empty-volume": {
    flags: {
      "a mount that is dropped": [moving(claimed("data", { volumeMounts: [] })), /no longer mounts the claim `data`/],
      "a new claim": [moving(claimed("fast"), m.claim("fast")), /new, empty claim `fast`/],
      "persistence that is turned off": [moving(on({ emptyDir: {} })), /empty in each new pod/],
      "another folder of the claim": [
        moving(claimed("data", { volumeMounts: [{ ...MOUNT, subPath: "v2" }] })),
        /another folder/,
      ],
      "a Deployment that becomes a StatefulSet": [moving(stateful), /`data-db-0`.*behind in the claim `data`/],
    },
    passes: {
      "a clone of the claim": moving(
        claimed("fast"),
        withSpec(m.claim("fast"), { dataSource: { kind: "PersistentVolumeClaim", name: "data" } }),
      ),
      "a path that moves with its setting": moving(
        claimed("data", { volumeMounts: [{ ...MOUNT, mountPath: "/var/db" }], args: ["--dir=/var/db"] }),
      ),
      "a new name over the same claim": moving({ ...claimed("data"), metadata: { name: "shop" } }),
      "a Deployment that takes a StatefulSet's claim": () => predict([stateful], [claimed("data-db-0")]),
    },
  },
  "database-version": {
    flags: {
      "PostgreSQL inside an extension's image": [
        upgrading("timescale/timescaledb:2.14-pg15", "timescale/timescaledb:2.14-pg16"),
        /from 15 to 16/,
      ],
      "MongoDB that skips a version": [upgrading("mongo:6.0", "mongo:8.0"), /MongoDB 8/],
      "MySQL that goes back within its major version": [upgrading("mysql:8.4.2", "mysql:8.0.39"), /from 8.4 to 8.0/],
      "PostgreSQL on a share": [
        upgrading("postgres:17", "postgres:18", { nfs: { server: "nas.example.com", path: "/db" } }),
        /its files in `\/data`/,
      ],
      "MariaDB that goes back": [upgrading("mariadb:11.4", "mariadb:10.11"), /from 11 to 10/],
    },
    passes: {
      "a minor version": upgrading("postgres:17.5-alpine", "postgres:17.6-alpine"),
      "an earlier fix of PostgreSQL's": upgrading("postgres:17.6", "postgres:17.5"),
      "a database with no claim": upgrading("postgres:17", "postgres:18", { emptyDir: {} }),
      "MongoDB's next version": upgrading("mongo:7.0", "mongo:8.0"),
    },
  },
  "application-deleted": {
    flags: {
      "a whole Argo CD that leaves Git": [retiring({ "sites/values-west.yaml": null }), /only if someone removes it/],
    },
    passes: { "an edit of its values": retiring({ "sites/values-west.yaml": "a: 1" }) },
  },
  "all-pods-down": {
    flags: {
      "a new name": [replacing(three), /as Deployment `web` is renamed/],
      "an option that was left on": [() => predict([forced], [bumped(forced)]), /still has `Force=true`/],
      "a rolling update of all pods": [rolling({ rollingUpdate: { maxUnavailable: "100%" } }), /stops all 3 pods/],
    },
    passes: {
      "the change that needs the option": () => predict([three], [bumped(forced)]),
      "a new name, with the old pods pruned last": replacing(
        m.annotate(structuredClone(three), { [m.OPTIONS]: "PruneLast=true" }),
      ),
      "a rolling update of some pods": rolling({ rollingUpdate: { maxUnavailable: 2 } }),
    },
  },
  "autoscaler-over-quota": {
    flags: { "a quota that shrinks below the minimum": [limiting("400m"), /at least 5 pods/] },
    passes: { "one that still holds it": limiting("500m") },
  },
  "image-held-back": {
    flags: {
      "a chart in Git": [pinningOwn("1.4.0"), /written for `1.5.0`/],
      "a new flag": [holding("1.1", withPod({}, { args: ["--new"] })), /`image.tag` pins/],
    },
    passes: { "a pin that is ahead": pinningOwn("1.5.1"), "a chart that only relabels": holding("1.1", relabelled) },
  },
  "variable-renamed": {
    flags: { "a key of `envFrom`": [renaming({ DATABASE: "db.example.com" }), /`DB_HOST` to `DATABASE`/] },
    passes: {
      "both names": renaming({ DB_HOST: "db.example.com", DATABASE: "db.example.com" }),
      "another setting in its place": renaming({ LOG_LEVEL: "debug" }),
    },
  },
  "broad-rights": {
    flags: {
      "a constraint for every account": [
        granting("system:openshift:scc:anyuid", "system:serviceaccounts"),
        /every service account/,
      ],
    },
    passes: {
      "a view for everyone": granting("view", "system:authenticated"),
      "one namespace's accounts": granting("edit", "system:serviceaccounts:web"),
    },
  },
  "config-not-reloaded": {
    flags: { variables: [restarting("envFrom"), /reaches no running pod/] },
    passes: {
      "a mounted file": restarting("volume"),
      "a new comment": restarting("envFrom", ["a: 1 # old\n", "# new\n\na: 1\n"]),
    },
  },
};
