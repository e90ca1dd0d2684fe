import { stringify } from "yaml";
import { loadKubernetesApi } from "../../io/kubernetes.ts";
import { IN_CLUSTER } from "../../load/discover/scan/clusters.ts";
import type { KnownCluster } from "../../load/open/request.ts";
import type { Survey } from "../../load/survey.ts";
import type { Config } from "../../model/config/config.ts";
import type { JsonObject } from "../../model/json.ts";
import { LAST_APPLIED } from "../../model/kube/annotations.ts";
import { groupBy, unique } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { ArgoView } from "./argocd.ts";
import type { LiveDifference } from "./differences.ts";
import { ownApplications } from "./differences.ts";

const SECRET_LABEL = "argocd.argoproj.io/secret-type";

function unlessEmpty<T extends object>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}

function without(map: Record<string, string>, ...keys: string[]): Record<string, string> | undefined {
  return unlessEmpty(Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key))));
}

/** Without the keys that are unset. */
function asConfig(draft: object): JsonObject {
  return JSON.parse(JSON.stringify(draft));
}

/** A cluster for each selector that matches none, with the labels that it selects by and the annotations that its set reads. */
export function draftFromGit({ unknownClusters, applications }: Survey): JsonObject | undefined {
  const hasInstances = new Set(applications.map(({ instance }) => instance)).size > 1;
  const clusters = groupBy(unknownClusters, ({ instance, labels }) => keyOf(instance, labels)).map((alike, index) => ({
    name: `cluster-${index + 1}`,
    server: `https://cluster-${index + 1}.example.com`,
    instance: hasInstances ? alike[0].instance : undefined,
    labels: unlessEmpty(alike[0].labels),
    annotations: unlessEmpty(Object.assign({}, ...alike.map(({ annotations }) => annotations))),
  }));
  return clusters.length > 0 ? asConfig({ clusters }) : undefined;
}

/** The groups that a bare cluster lacks, which are what a chart asks about. */
async function addedApis({ apiVersions = [], kubernetesVersion = "" }: KnownCluster): Promise<string[]> {
  const builtIn = new Set((await loadKubernetesApi(kubernetesVersion)).resources.map(({ group }) => group));
  return apiVersions.filter((api) => api.includes(".") && !builtIn.has(api.split("/")[0] ?? ""));
}

async function draftCluster(cluster: KnownCluster, instance: string | undefined, withApis: boolean): Promise<object> {
  const { name, server, labels, annotations, kubernetesVersion } = cluster;
  return {
    name,
    server,
    instance,
    labels: without(labels, SECRET_LABEL),
    // The last applied configuration of a cluster's Secret holds its credentials.
    annotations: without(annotations, LAST_APPLIED, "managed-by"),
    kubernetesVersion,
    apiVersions: withApis ? unlessEmpty(await addedApis(cluster)) : undefined,
  };
}

/** Argo CD lists its own cluster even with no Secret. Under `clusters` it would count as having one, and be selected. */
function lacksSecret({ server, labels }: KnownCluster): boolean {
  return server === IN_CLUSTER.server && Object.keys(labels).length === 0;
}

/** One Argo CD, and how this repository differs from it. */
export interface LiveComparison {
  view: ArgoView;
  differences: LiveDifference[];
}

/** The keys that say what these Argo CDs really have. Each replaces the one in `config`. */
export async function draftFromArgo(found: Survey, config: Config, comparisons: LiveComparison[]): Promise<JsonObject> {
  const hasInstances = new Set(found.applications.map(({ instance }) => instance)).size > 1;
  const clusters = comparisons.flatMap(({ view, differences }) => {
    const instance = hasInstances ? ownApplications(found, view)[0]?.instance : undefined;
    const withApis = differences.some(({ kind }) => kind === "render");
    return view.known.clusters
      .filter((cluster) => !lacksSecret(cluster))
      .map((cluster) => draftCluster(cluster, instance, withApis));
  });
  const extra = comparisons.flatMap(({ differences }) => differences.filter(({ kind }) => kind === "extra"));
  // A file stays if Argo CD has any of its Applications.
  const isUndeployed = (path: string): boolean =>
    found.applications.every(
      ({ name, head }) => head?.origin?.path !== path || extra.some(({ application }) => application === name),
    );
  const ignored = unique(extra.flatMap(({ path }) => path ?? [])).filter(isUndeployed);

  const registered = comparisons.flatMap((each) => each.view.known.clusters.map(({ name }) => name));
  const others = config.clusters.filter(({ name }) => !registered.includes(name));
  const [first] = comparisons;
  const own = first?.view.known.clusters.find(lacksSecret);
  const hasRenderDifference = first?.differences.some(({ kind }) => kind === "render");
  return asConfig({
    kubernetesVersion: own?.kubernetesVersion,
    apiVersions:
      own && hasRenderDifference ? unlessEmpty(unique([...config.apiVersions, ...(await addedApis(own))])) : undefined,
    argocdVersion: first?.view.version,
    clusters: unlessEmpty([...(await Promise.all(clusters)), ...others]),
    ignore: ignored.length > 0 ? [...config.ignore, ...ignored] : undefined,
  });
}

export function printDraft(draft: JsonObject, advice: string): string {
  return `\nA draft for .syncplan.yaml. ${advice}\n\n${stringify(draft, { aliasDuplicateObjects: false })}`;
}
