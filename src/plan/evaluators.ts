import { loadKubernetesApi } from "../io/kubernetes.ts";
import { loadJq } from "../io/tools/jq.ts";
import { loadLua } from "../io/tools/lua.ts";
import { checkSyntax } from "../io/tools/syntax.ts";
import { scriptFor } from "../model/argocd/health-script.ts";
import type { Inputs } from "../model/inputs/inputs.ts";
import type { Render } from "../model/inputs/render.ts";
import type { KubernetesApi } from "../model/kube/api.ts";
import type { Ref } from "../model/kube/ref.ts";
import type { Evaluators } from "../predict/index.ts";
import type { ContentMemo } from "../util/content-memo.ts";
import { unique } from "../util/group.ts";
import type { ApiServers } from "./api-servers.ts";
import { withServedKinds } from "./served-kinds.ts";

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

/** Lua is slow to load too. It is needed only where the change reaches a kind that has a health script. */
function needsLua({ applications, instances }: Inputs): boolean {
  const scripts = instances.flatMap(({ settings }) => [...settings.base.healthScripts, ...settings.head.healthScripts]);
  const refsOf = (render: Render | undefined): Ref[] =>
    render?.status === "rendered" ? render.documents.map(({ ref }) => ref) : [];
  return (scripts.length ? applications : []).some(
    ({ selection, base, head }) =>
      selection === "affected" &&
      [...refsOf(base?.renders.base), ...refsOf(head?.renders.head)].some((ref) => scriptFor(scripts, ref)),
  );
}

export async function evaluatorsFor(inputs: Inputs, servers?: ApiServers, memo?: ContentMemo): Promise<Evaluators> {
  const versions = unique(
    inputs.applications.flatMap(({ base, head }) =>
      [base, head].flatMap((version) => version?.cluster.kubernetesVersion ?? []),
    ),
  );
  const apis = new Map<string, KubernetesApi>();
  for (const version of versions) {
    const api = await loadKubernetesApi(version, memo);
    apis.set(version, servers ? await withServedKinds(api, version, inputs, servers) : api);
  }
  return {
    apis,
    jq: needsJq(inputs) ? await loadJq() : () => [],
    lua: needsLua(inputs) ? await loadLua() : () => undefined,
    syntax: checkSyntax,
  };
}
