import { type Application, sourcesOf } from "../../model/argocd/application.ts";
import type { Config } from "../../model/config/config.ts";
import { DEFAULT_INSTANCE, DEFAULT_KUBERNETES } from "../../model/config/defaults.ts";
import type { Cluster } from "../../model/inputs/inputs.ts";
import { matchesAny } from "../../util/paths.ts";
import type { RenderTarget, RepoServer } from "../render/core/target.ts";
import { type ClusterEntry, IN_CLUSTER } from "./scan/clusters.ts";

const LABEL = /^([^/]+\/)?(env|environment|stage)$/;
const WORD =
  /(?:^|[-_./])((?:non-?|pre-?)?prod(?:uction)?|prd|stag(?:e|ing)|stg|dev(?:elopment)?|test(?:ing)?|qa|uat|sandbox)(?=$|[-_./])/;
const ARGO_APIS = ["Application", "ApplicationSet", "AppProject"].map((kind) => `argoproj.io/v1alpha1/${kind}`);

/**
 * `stated`: by the configuration, a label, an instance or a cluster's name. `word`: such as `prod`, in a name or a path.
 * `cluster`: it only has a cluster of its own. `variant`: it only has a values file or an overlay of its own.
 */
export interface EnvironmentGuess {
  environment: string;
  evidence: "stated" | "word" | "cluster" | "variant" | "none";
}

/** Where an Application deploys to. */
export interface ResolvedDestination extends EnvironmentGuess {
  cluster: Cluster;
  target: RenderTarget;
}

export function findCluster(
  destination: Application["spec"]["destination"],
  clusters: readonly ClusterEntry[],
): ClusterEntry {
  const written = destination.server?.replace(/\/$/, "");
  const known = clusters.find(({ name, server }) => (written ? server === written : name === destination.name));
  const server =
    written ?? known?.server ?? (!destination.name || destination.name === IN_CLUSTER.name ? IN_CLUSTER.server : "");
  const name = known?.name ?? (server === IN_CLUSTER.server ? IN_CLUSTER.name : (destination.name ?? server));
  return { labels: {}, annotations: {}, ...known, name, server };
}

/** A label, then the destination, then the values file or overlay. */
function guessEnvironment(application: Application, instance: string, cluster: ClusterEntry): EnvironmentGuess {
  const { metadata, spec } = application;
  const label = [metadata.labels, cluster.labels].flatMap(Object.entries).find(([key]) => LABEL.test(key))?.[1];
  if (label) return { environment: label, evidence: "stated" };
  if (instance !== DEFAULT_INSTANCE) return { environment: instance, evidence: "stated" };
  const sources = sourcesOf(application);
  const paths = [
    ...sources.flatMap(({ helm }) => helm?.valueFiles ?? []).reverse(),
    ...sources.map(({ path }) => path ?? ""),
  ];
  const remote = cluster.server === IN_CLUSTER.server ? "" : cluster.name.replace(/^https?:\/\//, "");
  if (WORD.test(remote) && !cluster.name.includes("://")) return { environment: remote, evidence: "stated" };
  const word = [remote, spec.destination.namespace, ...paths, metadata.name]
    .map((text) => WORD.exec(text)?.[1])
    .find(Boolean);
  const variant = paths
    .map((path) => /values[-._]([\w-]+)\.ya?ml$|(?:overlays|envs|environments)\/([\w-]+)/.exec(path))
    .find(Boolean);
  if (word) return { environment: word, evidence: remote ? "stated" : "word" };
  if (remote) return { environment: remote, evidence: "cluster" };
  const name = variant?.[1] ?? variant?.[2];
  return name ? { environment: name, evidence: "variant" } : { environment: DEFAULT_INSTANCE, evidence: "none" };
}

export function resolveDestination(
  application: Application,
  instance: string,
  clusters: readonly ClusterEntry[],
  config: Config,
  argocd: RepoServer,
): ResolvedDestination {
  const cluster = findCluster(application.spec.destination, clusters);
  const facts = {
    applications: application.metadata.name,
    instances: instance,
    clusters: cluster.name,
    namespaces: application.spec.destination.namespace,
  };
  const configured = Object.entries(config.environments).find(([, rule]) => {
    const given = (["applications", "instances", "clusters", "namespaces"] as const).filter((key) => rule[key].length);
    return given.length > 0 && given.every((key) => matchesAny(rule[key], facts[key]));
  });
  const { environment, evidence }: EnvironmentGuess = configured
    ? { environment: configured[0], evidence: "stated" }
    : guessEnvironment(application, instance, cluster);
  const own = Object.hasOwn(config.environments, environment) ? config.environments[environment] : undefined;
  const version = own?.kubernetesVersion ?? cluster.kubernetesVersion ?? config.kubernetesVersion;
  const kubernetesVersion = (version ?? DEFAULT_KUBERNETES).replace(/^v/, "");
  const isLocal = cluster.server === IN_CLUSTER.server;
  const apiVersions = [
    ...(isLocal ? ARGO_APIS : []),
    ...config.apiVersions,
    ...(cluster.apiVersions ?? []),
    ...(own?.apiVersions ?? []),
  ];
  return {
    environment,
    evidence: own ? "stated" : evidence,
    cluster: {
      name: isLocal ? IN_CLUSTER.name : cluster.name,
      server: cluster.server,
      kubernetesVersion: kubernetesVersion.split(".").slice(0, 2).join("."),
    },
    target: {
      kubernetesVersion,
      assumesVersion: !version,
      apiVersions,
      listsAllApis: Boolean(cluster.listsAllApis),
      argocd,
    },
  };
}
