// Watches the lab's cluster, and tells what became of one scenario's objects.
import { ARGO, ARGO_API, isRunning, keepFullSync, keepsFailing, operation } from "./argocd.ts";
import { kube, sleep, watch } from "./kube.ts";

const QUIET_MS = 7_000;
const STUCK_MS = 25_000;
const TRACKING = "argocd.argoproj.io/tracking-id";
const INSTANCE = "app.kubernetes.io/instance";
const TRACKS_BY_LABEL = process.env.LAB_ARGOCD?.startsWith("2.");
const WATCHED = {
  "/api/v1": ["namespaces", "configmaps", "secrets", "services", "serviceaccounts", "persistentvolumeclaims"],
  "/apis/apps/v1": ["deployments", "statefulsets", "daemonsets"],
  "/apis/batch/v1": ["jobs", "cronjobs"],
  "/apis/autoscaling/v2": ["horizontalpodautoscalers"],
  "/apis/policy/v1": ["poddisruptionbudgets"],
  "/apis/networking.k8s.io/v1": ["ingresses", "networkpolicies"],
  "/apis/rbac.authorization.k8s.io/v1": ["roles", "rolebindings", "clusterroles", "clusterrolebindings"],
  "/apis/storage.k8s.io/v1": ["storageclasses"],
  "/apis/scheduling.k8s.io/v1": ["priorityclasses"],
};
const label = ({ kind, namespace, name }) => [kind, namespace, name].filter(Boolean).join("/");

export function watchCluster() {
  const [sets, projects] = ["applicationsets", "appprojects"].map((plural) => watch(`${ARGO}/${plural}`));
  return {
    stores: Object.entries(WATCHED).flatMap(([api, plurals]) => plurals.map((plural) => watch(`${api}/${plural}`))),
    applications: watch(`${ARGO_API}/applications`, keepFullSync),
    definitions: watch("/apis/apiextensions.k8s.io/v1/customresourcedefinitions"),
    sets,
    projects,
  };
}

/** Scenarios share the cluster, so each owns what is named after its folder. */
export function observe(name, { stores, applications, sets, projects, definitions }) {
  const isOurs = (text = "") => new RegExp(`(^|[.])${name}($|[-.:])`).test(text);
  const ours = (store) => [...store.values()].filter(({ metadata }) => isOurs(metadata.name));

  async function snapshot() {
    const declared = ours(applications)
      .flatMap(({ status }) => status?.resources ?? [])
      .filter((resource) => !resource.requiresPruning)
      .map(label);
    const custom = await Promise.all(
      ours(definitions).map(({ spec }) =>
        kube("GET", `/apis/${spec.group}/${spec.versions[0].name}/${spec.names.plural}`),
      ),
    );
    const objects = [...stores, applications, sets, projects, definitions]
      .flatMap((store) => [...store.values()])
      .concat(custom.flatMap((list) => list?.items ?? []))
      .filter(
        ({ metadata: m }) =>
          (isOurs(m.namespace) || isOurs(m.name)) &&
          !m.deletionTimestamp &&
          !["default", "kube-root-ca.crt"].includes(m.name),
      );
    return new Map(
      objects.map(({ metadata: m, status, operation, ...body }) => {
        const annotations = Object.entries(m.annotations ?? {}).filter(
          ([key]) => !/kubernetes\.io\/|argoproj\.io\/(refresh|application-set-refresh)/.test(key),
        );
        const hook = annotations.some(([key]) => key.endsWith("/hook"));
        // Before 3.0, Argo CD marks its objects with a label.
        const isTracked =
          annotations.some(([key]) => key === TRACKING) ||
          (TRACKS_BY_LABEL && isOurs(m.labels?.[INSTANCE]) && !m.ownerReferences);
        const inGit = isTracked || body.kind === "CustomResourceDefinition";
        const key = label({ kind: body.kind, ...m });
        return [
          key,
          {
            uid: m.uid,
            hook,
            inGit,
            declared: declared.includes(key),
            content: JSON.stringify([m.labels, annotations, body]),
          },
        ];
      }),
    );
  }

  async function settle() {
    let [last, since] = ["", Date.now()];
    for (const deadline = Date.now() + 480_000; Date.now() < deadline; await sleep(500)) {
      const apps = ours(applications);
      const now = JSON.stringify(
        apps.map((app) => [
          app.metadata.uid,
          app.metadata.annotations,
          app.status?.sync?.status,
          app.status?.health?.status,
          operation(app)?.phase,
          keepsFailing(app) || [
            operation(app)?.retryCount,
            operation(app)?.message,
            operation(app)?.syncResult?.resources?.length,
          ],
        ]),
      );
      const awaitsRetry = apps.some((app) => isRunning(app) && operation(app).finishedAt && !keepsFailing(app));
      if (now !== last || awaitsRetry) [last, since] = [now, Date.now()];
      const busy = apps.some(
        (app) =>
          !app.status?.sync?.status ||
          app.metadata.deletionTimestamp ||
          app.metadata.annotations?.["argocd.argoproj.io/refresh"] ||
          ((app.operation || isRunning(app)) && !keepsFailing(app)),
      );
      if (Date.now() - since > (busy ? STUCK_MS : QUIET_MS)) return;
    }
    throw new Error("never settled");
  }

  return { ours, snapshot, settle };
}

export function compare(before, after) {
  const changes = { created: [], updated: [], recreated: [], deleted: [], orphaned: [], deletedThoughNotInGit: [] };
  for (const [key, now] of after) {
    const old = before.get(key);
    if (now.hook || !now.inGit) continue;
    if (!old) changes.created.push(key);
    else if (old.declared && !now.declared) changes.orphaned.push(key);
    else if (old.uid !== now.uid) changes.recreated.push(key);
    else if (old.content !== now.content) changes.updated.push(key);
  }
  for (const [key, old] of before)
    if (!after.has(key) && !old.hook) changes[old.inGit ? "deleted" : "deletedThoughNotInGit"].push(key);
  return Object.fromEntries(
    Object.entries(changes)
      .filter(([, keys]) => keys.length)
      .map(([change, keys]) => [change, keys.sort()]),
  );
}
