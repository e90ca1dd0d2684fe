import { argoSecretFields } from "../../../model/argocd/secret.ts";
import type { Config } from "../../../model/config/config.ts";
import { DEFAULT_INSTANCE } from "../../../model/config/defaults.ts";
import { type Json, objectAt } from "../../../model/json.ts";
import type { KnownInstance } from "../../open/request.ts";

export const IN_CLUSTER = { name: "in-cluster", server: "https://kubernetes.default.svc" };
export const SECRET_TYPE = "argocd.argoproj.io/secret-type";

const VERSION_LABEL = "argocd.argoproj.io/kubernetes-version";

export interface ClusterEntry {
  name: string;
  server: string;
  project?: string;
  /** The Argo CD that it is registered with, where that is known. */
  instance?: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  kubernetesVersion?: string;
  apiVersions?: string[];
  /** `apiVersions` comes from the cluster itself, so an API that is not in it is not served. */
  listsAllApis?: boolean;
  /** The file of its Secret. */
  path?: string;
}

export function clusterOfSecret(secret: Json, path?: string): ClusterEntry[] {
  const { name, server, project } = argoSecretFields(secret, "cluster") ?? {};
  // An encrypted or templated Secret tells us nothing.
  if (!server || !/^https?:\/\/[^{$<]+$/.test(server)) return [];
  const strings = (field: string): Record<string, string> =>
    Object.fromEntries(Object.entries(objectAt(secret, "metadata", field)).map(([key, value]) => [key, String(value)]));
  const labels = strings("labels");
  const kubernetesVersion = /^v?(\d+\.\d+)/.exec(labels[VERSION_LABEL] ?? "")?.[1];
  return [
    {
      name: name ?? server,
      server,
      project,
      labels,
      annotations: strings("annotations"),
      path,
      ...(kubernetesVersion && { kubernetesVersion }),
    },
  ];
}

/** Argo CD lists its own cluster even when no Secret describes it. No selector matches it then. */
export function hasSecret({ name, server, path, labels, annotations }: ClusterEntry): boolean {
  const isBuiltIn = name === IN_CLUSTER.name && server === IN_CLUSTER.server;
  return !isBuiltIn || path !== undefined || Object.keys({ ...labels, ...annotations }).length > 0;
}

/** Where an Application or a set is declared, and its instance if that is known. */
export interface InstanceScope {
  path: string;
  instance?: string;
}

/** Whether a declaration belongs to this instance. If its instance is not known yet, a part of its path may name it. */
export function isInScope(instance: string, { path, instance: known }: InstanceScope, all: readonly string[]): boolean {
  const segments = path.replace(/\.(ya?ml|json)$/, "").split("/");
  return instance === (known ?? all.find((name) => segments.includes(name)) ?? DEFAULT_INSTANCE);
}

function sharedLength(a: string, b: string): number {
  const index = [...a].findIndex((letter, at) => letter !== b[at]);
  return index < 0 ? a.length : index;
}

/**
 * One entry for each name. The configuration overrides Git's Secret, which overrides Argo CD's API. Where several
 * Secrets share a name, as when each folder has its own Argo CD, the one whose path is nearest to the scope's is taken.
 */
export function mergeClusters(
  inGit: readonly ClusterEntry[],
  config: Config,
  known: readonly KnownInstance[],
  scope: InstanceScope,
): ClusterEntry[] {
  const { path: near } = scope;
  const instances = [...known, ...config.clusters].flatMap(({ instance }) => instance ?? []);
  const configured = config.clusters.filter(({ instance }) => !instance || isInScope(instance, scope, instances));
  // If no live Argo CD has this instance's name, the operator may call it something else, so all their clusters count.
  const ownServers = known.filter(({ instance }) => isInScope(instance, scope, instances));
  const live = (ownServers.length ? ownServers : known).flatMap(({ clusters }) =>
    clusters.map((cluster) => ({ ...cluster, listsAllApis: Boolean(cluster.apiVersions?.length) })),
  );
  const secrets = inGit.toSorted((a, b) => sharedLength(a.path ?? "", near) - sharedLength(b.path ?? "", near));
  const merged = new Map<string, ClusterEntry>();
  for (const cluster of [...live, ...secrets]) merged.set(cluster.name, { ...merged.get(cluster.name), ...cluster });
  for (const { name, server, labels, annotations, kubernetesVersion, apiVersions } of configured) {
    const under = merged.get(name);
    merged.set(name, {
      ...under,
      name,
      server: server ?? under?.server ?? (name === IN_CLUSTER.name ? IN_CLUSTER.server : `https://${name}.invalid`),
      labels: { ...under?.labels, ...labels },
      annotations: { ...under?.annotations, ...annotations },
      kubernetesVersion: kubernetesVersion ?? under?.kubernetesVersion,
      apiVersions: [...(under?.apiVersions ?? []), ...apiVersions],
    });
  }
  return [...merged.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
