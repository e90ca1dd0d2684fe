import { loadKubernetesApi } from "./io/kubernetes.ts";
import { loadJq } from "./io/tools/jq.ts";
import { type LoadRequest, lastChange, load } from "./load/index.ts";
import { pinpoint } from "./load/pinpoint.ts";
import type { Inputs } from "./model/inputs.ts";
import type { ApplicationPlan, Finding, Plan } from "./model/plan.ts";
import { draft, finish } from "./predict/index.ts";
import { withLivePolicies } from "./predict/live/policy.ts";
import { Catalog, idOf } from "./predict/sync/catalog.ts";
import { excuse, pathsBehind, relationOf, wentWrong } from "./predict/undo.ts";

/** How far back we look for a resource's last change, and how many earlier plans one plan may cost. */
const MOST_STEPS = 5;
const MOST_PLANS = 10;

async function catalogOf(inputs: Inputs): Promise<Catalog> {
  const versions = inputs.applications.flatMap(({ base, head }) => [base, head].flatMap((version) => version ?? []));
  const rules = [
    ...versions.flatMap(({ object }) => object.spec.ignoreDifferences),
    ...inputs.instances.flatMap(({ settings }) => [
      ...settings.base.ignoreDifferences,
      ...settings.head.ignoreDifferences,
    ]),
  ];
  const needsJq =
    rules.some(({ jqPathExpressions }) => jqPathExpressions.length) &&
    inputs.applications.some(({ selection }) => selection !== "untouched");
  const wanted = [...new Set(versions.map(({ cluster }) => cluster.kubernetesVersion))];
  const apis = await Promise.all(wanted.map(async (version) => [version, await loadKubernetesApi(version)] as const));
  return new Catalog(inputs, new Map(apis), needsJq ? await loadJq() : () => []);
}

/** Finds the errors that only take back a change whose sync failed, and for each that change's commit. */
async function failedOriginals(request: LoadRequest, present: Catalog, plan: Plan): Promise<Map<Finding, string>> {
  const { inputs } = present;
  const failing = plan.applications.filter(({ findings }) => findings.some(({ severity }) => severity === "error"));
  const parents = failing.flatMap((application) => present.application(idOf(application))?.base?.parent ?? []);
  const only = new Set([...failing.map(({ name }) => name), ...parents]);
  const earlier = new Map<string, { catalog: Catalog; plan: Plan }>();
  async function between(base: string, head: string): Promise<{ catalog: Catalog; plan: Plan } | undefined> {
    const key = `${base}..${head}`;
    if (!earlier.has(key) && earlier.size < MOST_PLANS) {
      const catalog = await catalogOf(
        await load({ ...request, base, head, only, onConfig: undefined, targetBranch: inputs.repository.targetBranch }),
      );
      earlier.set(key, { catalog, plan: draft(catalog) });
    }
    return earlier.get(key);
  }

  const lastChanges = new Map<string, ReturnType<typeof lastChange>>();
  async function originalOf(application: ApplicationPlan, finding: Finding): Promise<string | undefined> {
    const paths = pathsBehind(inputs, application, finding);
    for (let [step, from] = [0, inputs.commits.base]; step < MOST_STEPS && paths.length; step++) {
      const key = [from, ...paths].join("\0");
      if (!lastChanges.has(key)) lastChanges.set(key, lastChange(request.repo, from, paths));
      const change = await lastChanges.get(key);
      const original = change && (await between(change.parent, change.commit));
      const relation = original && relationOf(present, original.catalog, application, finding);
      if (!change || !original || relation === "other") return undefined;
      if (relation === "undone") {
        // A later commit may have repaired it, so it must still go wrong when taken together with all since.
        const since = wentWrong(original.plan, application, finding)
          ? await between(change.parent, inputs.commits.base)
          : undefined;
        return since && wentWrong(since.plan, application, finding) ? change.commit : undefined;
      }
      from = change.parent;
    }
    return undefined;
  }

  const commits = new Map<Finding, string>();
  for (const application of failing) {
    // The live state has already told whether the earlier sync got through.
    if (application.live?.checked) continue;
    for (const finding of application.findings.filter(({ severity }) => severity === "error")) {
      // History that does not load, as in a shallow clone, excuses nothing.
      const commit = await originalOf(application, finding).catch(() => request.signal?.throwIfAborted());
      if (commit) commits.set(finding, commit);
    }
  }
  return commits;
}

/** Load, then predict. Throws `UnusableInput`. */
export async function plan(request: LoadRequest): Promise<Plan> {
  const isLive = request.runtime.live.servers.length > 0;
  const inputs = isLive
    ? await (await import("./load/live/live.ts")).loadWithLiveState(request, load)
    : await load(request);
  const catalog = await catalogOf(withLivePolicies(inputs));
  const drafted = draft(catalog);
  const excused = excuse(drafted, await failedOriginals(request, catalog, drafted));
  return pinpoint(finish(excused, catalog.inputs), request);
}
