// The lab's Argo CD: its API, and what its Applications say of themselves.
export const ARGO_API = "/apis/argoproj.io/v1alpha1";
export const ARGO = `${ARGO_API}/namespaces/argocd`;
export const pathOf = (plural, { namespace, name }) => `${ARGO_API}/namespaces/${namespace}/${plural}/${name}`;

export const argocd = (method, path) =>
  fetch(`http://127.0.0.1:8080/api/${path}`, { method, headers: { "content-type": "application/json" } }).then(
    (reply) => reply.json(),
  );
const withoutPaths = (message = "") =>
  message.replaceAll(process.env.LAB_STATE, "").replace(/\/dev\/shm\/\d+/g, "FILE");
export const isAutomated = ({ spec }) =>
  Boolean(spec.syncPolicy?.automated) && spec.syncPolicy.automated.enabled !== false;
export const operation = (app) => app.status?.operationState;
export const isRunning = (app) => ["Running", "Terminating"].includes(operation(app)?.phase);
// Argo CD tries six times over minutes. Three failures in a row are taken as final.
export const keepsFailing = (app) => operation(app)?.retryCount >= 3;

/** A RollingSync can start a second sync of the revision that it has just synced. */
function isRepeat(state, earlier) {
  const revision = state.syncResult?.revision ?? state.operation.sync.revision;
  const isBySet = state.operation.initiatedBy?.username === "applicationset-controller";
  return isBySet && earlier?.phase === "Succeeded" && (!revision || revision === earlier.syncResult?.revision);
}

// Argo CD's cache can lag behind a sync, so that a needless one follows. Keep the first full sync on record.
export function keepFullSync(app, old) {
  const state = app.status?.operationState;
  const isFull = state && !state.operation.sync.resources && !isRepeat(state, old?.status?.operationState);
  return isFull || !app.status
    ? app
    : { ...app, status: { ...app.status, operationState: old?.status?.operationState } };
}

export function describe(app, ran, manual) {
  const { status } = app;
  const error = status.conditions?.find(({ type }) =>
    ["ComparisonError", "InvalidSpecError", "SyncError", "UnknownError"].includes(type),
  );
  const result = { trigger: manual ? "manual" : ran ? "automatic" : "none" };
  if (ran) {
    const { phase, message, syncResult } = operation(app);
    result.outcome = phase === "Succeeded" ? "succeeds" : phase !== "Running" || keepsFailing(app) ? "fails" : "hangs";
    result.message = withoutPaths(message)
      .replace(/\. Retrying attempt.*/s, "")
      .slice(0, 500);
    result.steps = syncResult?.resources?.map(
      (step) =>
        `${step.syncPhase} ${step.hookType ? "hook" : /^Prune/.test(step.status) ? "prune" : "apply"} ${step.kind}/${step.name}`,
    );
  } else if (error) result.outcome = "fails";
  const conditions = status.conditions?.map(({ type, message }) => `${type}: ${withoutPaths(message).slice(0, 500)}`);
  return { ...result, syncStatus: status.sync.status, health: status.health?.status, conditions };
}
