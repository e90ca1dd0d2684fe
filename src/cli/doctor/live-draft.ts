import { applicationStatusSchema, declaredSources } from "../../follow/status.ts";
import { repositoryId, withoutPassword } from "../../io/git/url.ts";
import { loadKubernetesApi } from "../../io/kubernetes.ts";
import { IN_CLUSTER, SECRET_TYPE } from "../../load/discover/scan/clusters.ts";
import type { KnownCluster } from "../../load/open/request.ts";
import type { Survey } from "../../load/survey.ts";
import type { Config } from "../../model/config/config.ts";
import type { JsonObject } from "../../model/json.ts";
import { LAST_APPLIED } from "../../model/kube/annotations.ts";
import { unique, uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import { joinPath } from "../../util/paths.ts";
import { asDraft, unlessEmpty, without } from "../advice/draft.ts";
import type { ArgoView } from "./argocd.ts";
import type { LiveDifference } from "./differences.ts";
import { ownApplications } from "./differences.ts";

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
    labels: without(labels, SECRET_TYPE),
    // The last applied configuration of a cluster's Secret holds its credentials.
    annotations: without(annotations, LAST_APPLIED, "managed-by"),
    kubernetesVersion,
    apiVersions: withApis ? unlessEmpty(await addedApis(cluster)) : undefined,
  };
}

/**
 * Whether it is Argo CD's own cluster, with no Secret. Listing that under `clusters` would make generators select it.
 */
function lacksSecret({ server, labels }: KnownCluster): boolean {
  return server === IN_CLUSTER.server && Object.keys(labels).length === 0;
}

/** The sources of the parents that deploy the Applications which only Argo CD has, where those are other repositories. */
function parentRepositories({ view, differences }: LiveComparison, ownIds: string[]): Config["repositories"] {
  const missing = view.applications
    .map(({ application }) => application.metadata)
    .filter(({ name }) => differences.some(({ kind, application }) => kind === "missing" && application === name));
  const declared = new Set(
    missing
      .flatMap(({ name, ownerReferences }) => [{ kind: "Application", name }, ...ownerReferences])
      .map(({ kind, name }) => `${kind} ${name}`),
  );
  return view.known.applications
    .flatMap((each) => applicationStatusSchema.safeParse(each).data ?? [])
    .filter(({ status }) => status.resources.some(({ kind, name }) => declared.has(`${kind} ${name}`)))
    .flatMap(declaredSources)
    .filter(({ repoURL, path }) => typeof path === "string" && !ownIds.includes(repositoryId(repoURL)))
    .map(({ repoURL, targetRevision, path }) => ({
      url: withoutPassword(repoURL),
      revision: targetRevision || "HEAD",
      path: joinPath(String(path)),
    }));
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
  // A file is ignored only if Argo CD has none of its Applications.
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
  const ownIds = [found.url, ...config.aliases].map(repositoryId);
  const parents = comparisons.flatMap((each) => parentRepositories(each, ownIds));
  return asDraft({
    kubernetesVersion: own?.kubernetesVersion,
    apiVersions:
      own && hasRenderDifference ? unlessEmpty(unique([...config.apiVersions, ...(await addedApis(own))])) : undefined,
    argocdVersion: first?.view.version,
    clusters: unlessEmpty([...(await Promise.all(clusters)), ...others]),
    repositories: parents.length > 0 ? uniqueBy([...config.repositories, ...parents], keyOf) : undefined,
    ignore: ignored.length > 0 ? [...config.ignore, ...ignored] : undefined,
  });
}
