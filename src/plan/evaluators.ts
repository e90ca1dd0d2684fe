import { loadKubernetesApi } from "../io/kubernetes.ts";
import { loadJq } from "../io/tools/jq.ts";
import type { Inputs } from "../model/inputs/inputs.ts";
import type { Evaluators } from "../predict/index.ts";
import { unique } from "../util/group.ts";

/** jq takes a moment to load, and few repositories use it. */
function needsJq({ applications, instances }: Inputs): boolean {
  const rules = [
    ...applications.flatMap(({ base, head }) =>
      [base, head].flatMap((version) => version?.object.spec.ignoreDifferences ?? []),
    ),
    ...applications.flatMap(({ live }) => (live?.checked ? live.object.spec.ignoreDifferences : [])),
    ...instances.flatMap(({ settings }) => [...settings.base.ignoreDifferences, ...settings.head.ignoreDifferences]),
  ];
  return (
    rules.some(({ jqPathExpressions }) => jqPathExpressions.length) &&
    applications.some(({ selection }) => selection !== "untouched")
  );
}

export async function evaluatorsFor(inputs: Inputs): Promise<Evaluators> {
  const versions = unique(
    inputs.applications.flatMap(({ base, head }) =>
      [base, head].flatMap((version) => version?.cluster.kubernetesVersion ?? []),
    ),
  );
  const apis = await Promise.all(versions.map(async (version) => [version, await loadKubernetesApi(version)] as const));
  return { apis: new Map(apis), jq: needsJq(inputs) ? await loadJq() : () => [] };
}
