import type { Inputs } from "../model/inputs/inputs.ts";
import type { KubernetesApi } from "../model/kube/api.ts";
import { unique, uniqueBy } from "../util/group.ts";
import type { ApiServers } from "./api-servers.ts";

const API_VERSION = /^apiVersion: *["']?([\w./-]+)/m;

/** The API versions in which affected Applications use a kind of a built-in group that `api` lacks. */
function unknownApiVersions({ applications }: Inputs, version: string, api: KubernetesApi): string[] {
  const groups = new Set(api.resources.map(({ group }) => group));
  const known = new Set(api.resources.map((one) => `${one.group ? `${one.group}/` : ""}${one.version} ${one.kind}`));
  const documents = applications.flatMap(({ selection, head }) => {
    const render = selection === "affected" && head?.cluster.kubernetesVersion === version && head.renders.head;
    return render && render.status === "rendered" ? render.documents.filter(({ ref }) => groups.has(ref.group)) : [];
  });
  return unique(
    documents.flatMap(({ ref, text }) => {
      const apiVersion = API_VERSION.exec(text)?.[1];
      return apiVersion && !known.has(`${apiVersion} ${ref.kind}`) ? apiVersion : [];
    }),
  );
}

/** Our list of a version's kinds may be older than that version, or only read from its source. Its server knows better. */
export async function withServedKinds(
  api: KubernetesApi,
  version: string,
  inputs: Inputs,
  servers: ApiServers,
): Promise<KubernetesApi> {
  const asked = api.derived || api.version !== version ? unknownApiVersions(inputs, version, api) : [];
  if (!asked.length) return api;
  const resources = [...(await servers.resourcesIn(version, asked)), ...api.resources];
  return { ...api, resources: uniqueBy(resources, ({ group, version, kind }) => `${group}/${version} ${kind}`) };
}
