// What counts as agreement between syncplan and a recording. Each function returns the disagreements, as sentences.
import { isDeepStrictEqual } from "node:util";

const ACTIONS = { create: "created", update: "updated", recreate: "recreated", delete: "deleted", orphan: "orphaned" };
const HOLDS_DATA = /^(PersistentVolumeClaim|Namespace|CustomResourceDefinition)\//;
// Every scenario's Secrets hold this text: plain, or in base64 at any of its three offsets.
export const SECRET_VALUE = /canary-value|Y2FuYXJ5LXZhbHVl|NhbmFyeS12YWx1|jYW5hcnktdmFsdW/;
const label = ({ kind, namespace, name }) => [kind, namespace, name].filter(Boolean).join("/");
const mentions = (text, word) => new RegExp(`(?<![\\w-])${word}s?(?![\\w-])`).test(text);
const without = (items, others) => items.filter((item) => !others.includes(item));
const goesWrong = ({ outcome }) => outcome === "fails" || outcome === "hangs";
// The recording ends long before a Deployment's progress deadline, which turns this wait into a failure.
const awaitsDeployment = ({ message = "" }) => message.startsWith("waiting for healthy state of apps/Deployment/");

export function comparePlan(plan, { merge, revert }, scenario) {
  const faults = [...compareVerdict(plan, merge, scenario)];
  if (SECRET_VALUE.test(JSON.stringify(plan))) faults.push("shows a Secret's value");
  const raised = [plan, ...plan.applications]
    .flatMap(({ findings }) => findings ?? [])
    .filter(({ severity }) => severity !== "note");
  const implied = raised.some(({ severity }) => severity === "error") ? "fail" : raised.length ? "warn" : "pass";
  if (plan.verdict !== implied && plan.verdict !== "incomplete")
    faults.push(`verdict is ${plan.verdict}, but its findings make it ${implied}`);
  if (
    scenario.blames &&
    !raised.some(
      ({ resource, message, fix }) =>
        fix && mentions(`${resource?.kind} ${resource?.name} ${message}`, scenario.blames),
    )
  ) {
    faults.push(`no error or warning names ${scenario.blames} and gives a fix`);
  }
  if (scenario.likely) return faults;
  faults.push(...compareSyncs(plan, "sync", merge));
  if (revert.applications) faults.push(...compareSyncs(plan, "revert", revert));
  for (const name of revert.waitsForTermination ?? []) {
    const predicted = plan.applications.find((app) => app.name === name)?.revert.outcome;
    if (predicted !== "hangs" && !awaitsDeployment(merge.applications[name]))
      faults.push(`revert of ${name}: said ${predicted}, but it hangs behind the stuck sync`);
  }
  return faults;
}

function* compareVerdict({ verdict }, { applications, cluster }, { likely, verdict: expected }) {
  const apps = Object.values(applications);
  const deleted = cluster.deleted ?? [];
  const destroys =
    deleted.some((key) => HOLDS_DATA.test(key)) ||
    (apps.some((app) => app.removed) && deleted.some((key) => !key.startsWith("Application/")));
  const allowed = likely
    ? ["warn"]
    : apps.some(goesWrong) || destroys
      ? ["fail"]
      : expected
        ? [expected]
        : ["pass", "warn"];
  if (!allowed.includes(verdict)) yield `verdict is ${verdict}, not ${allowed.join(" or ")}`;
}

function* compareSyncs(plan, side, { applications, cluster }) {
  for (const name of without(
    plan.applications.map((app) => app.name),
    Object.keys(applications),
  ))
    yield `${side}: there is no Application ${name}`;
  for (const [name, seen] of Object.entries(applications)) {
    const app = plan.applications.find((candidate) => candidate.name === name);
    const say = (text) => `${side} of ${name}: ${text}`;
    if (seen.removed) {
      if (app?.change !== (side === "sync" ? "removed" : "added")) yield say("the Application is removed");
      continue;
    }
    const { trigger = "none", outcome, steps = [] } = app?.[side] ?? {};
    const cannotStart = seen.trigger === "none" && seen.outcome;
    if (trigger !== seen.trigger && !cannotStart) yield say(`trigger is ${seen.trigger}, not ${trigger}`);
    else if (seen.outcome && outcome !== seen.outcome && !(outcome === "fails" && awaitsDeployment(seen)))
      yield say(`it ${seen.outcome}, but the plan says ${outcome}`);
    else if (seen.outcome === "succeeds") yield* [...compareSteps(steps, seen.steps ?? [])].map(say);
  }
  if (Object.values(applications).some(goesWrong)) return;
  const resources = plan.applications.flatMap((app) => app[side].resources);
  for (const [action, done] of Object.entries(ACTIONS)) {
    const predicted = resources.filter((resource) => resource.action === action).map(label);
    // Objects that Git does not declare (a namespace made for the app, a generated Application) may be listed or not.
    const undeclared = (key) =>
      action === "delete"
        ? cluster.deletedThoughNotInGit?.includes(key)
        : /^(Namespace|Application(Set)?|AppProject)\//.test(key);
    for (const key of without(cluster[done] ?? [], predicted)) yield `${side}: ${key} is ${done}`;
    for (const key of without(predicted, cluster[done] ?? []))
      if (!undeclared(key)) yield `${side}: ${key} is not ${done}`;
  }
}

/** Tasks of one kind in one wave run in parallel, so their recorded order means nothing. */
function* compareSteps(steps, recorded) {
  const madeNamespace = (key) => key.startsWith("PreSync Namespace/");
  const predicted = steps
    .filter(({ phase }) => phase !== "SyncFail")
    .flatMap(({ phase, resources }, step) =>
      resources.map(({ kind, name, hook }) => ({ key: `${phase} ${kind}/${name}${hook ? " (hook)" : ""}`, step })),
    )
    .filter(({ key }) => !madeNamespace(key));
  const seen = recorded
    .map((text) => text.split(" "))
    .map(([phase, verb, what]) => ({ key: `${phase} ${what}${verb === "hook" ? " (hook)" : ""}`, verb }))
    .filter(({ key }) => !madeNamespace(key));
  const keys = (tasks) => tasks.map(({ key }) => key);
  const pruned = keys(seen.filter(({ verb }) => verb === "prune"));
  const kinds = (tasks) => without(keys(tasks), pruned).map((key) => key.split("/")[0]);
  // A key repeats when an object moves between namespaces; each occurrence is matched in turn.
  const occurrences = (tasks, key) => tasks.filter((task) => task.key === key);
  const order = seen.map(
    ({ key }, index) => occurrences(predicted, key)[occurrences(seen.slice(0, index), key).length]?.step,
  );
  const agrees =
    isDeepStrictEqual(keys(predicted).sort(), keys(seen).sort()) &&
    isDeepStrictEqual(kinds(predicted), kinds(seen)) &&
    order.every((step, index) => index === 0 || step >= order[index - 1]);
  if (!agrees) yield `the steps are [${keys(seen).join(", ")}], not [${keys(predicted).join(", ")}]`;
}

/** Leaves out what Argo CD adds or hides. The plan's comparison covers namespaces. */
function comparable({ metadata: { namespace, annotations, ...metadata }, ...body }) {
  const { "argocd.argoproj.io/tracking-id": tracking, ...rest } = annotations ?? {};
  return {
    ...body,
    ...(body.kind === "Secret" && { data: null, stringData: null }),
    metadata: { ...metadata, annotations: rest },
  };
}

export function compareRender({ applications }, recorded) {
  const faults = without(
    applications.map(({ name }) => name),
    Object.keys(recorded),
  ).map((name) => `there is no Application ${name}`);
  const missing = (these, those) =>
    these
      .filter((one) => !those.some((other) => isDeepStrictEqual(one, other)))
      .map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  for (const [name, manifests] of Object.entries(recorded)) {
    const app = applications.find((candidate) => candidate.name === name);
    if (!app) faults.push(`${name} was not found`);
    else if (manifests) {
      const [ours, theirs] = [app.manifests ?? [], manifests].map((list) => list.map(comparable));
      for (const key of new Set([...missing(theirs, ours), ...missing(ours, theirs)]))
        faults.push(`${name}: ${key} differs`);
    } else if (app.manifests?.length) faults.push(`${name}: Argo CD renders nothing`);
  }
  return faults;
}
