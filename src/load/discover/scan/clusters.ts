import { argoSecretFields } from "../../../model/argocd/secret.ts";
import type { Config } from "../../../model/config/config.ts";
import { type Json, objectAt } from "../../../model/json.ts";
import type { KnownInstance } from "../../open/request.ts";

export const IN_CLUSTER = { name: "in-cluster", server: "https://kubernetes.default.svc" };
export const SECRET_TYPE = "argocd.argoproj.io/secret-type";

export interface ClusterEntry {
  name: string;
  server: string;
  project?: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  kubernetesVersion?: string;
  apiVersions?: string[];
  /** The file of its Secret. */
  path?: string;
}

export function clusterOfSecret(secret: Json, path?: string): ClusterEntry[] {
  const { name, server, project } = argoSecretFields(secret, "cluster") ?? {};
  // An encrypted or templated Secret tells us nothing.
  if (!server || !/^https?:\/\/[^{$<]+$/.test(server)) return [];
  const strings = (field: string): Record<string, string> =>
    Object.fromEntries(Object.entries(objectAt(secret, "metadata", field)).map(([key, value]) => [key, String(value)]));
  return [
    { name: name ?? server, server, project, labels: strings("labels"), annotations: strings("annotations"), path },
  ];
}

function sharedLength(a: string, b: string): number {
  const index = [...a].findIndex((letter, at) => letter !== b[at]);
  return index < 0 ? a.length : index;
}

/**
 * One entry for each name. The configuration overrides Git's Secret, which overrides Argo CD's API. Where several
 * Secrets share a name, as when each folder has its own Argo CD, the one whose path is nearest to `near` is taken.
 */
export function mergeClusters(
  inGit: readonly ClusterEntry[],
  config: Config,
  known: readonly KnownInstance[],
  near = "",
): ClusterEntry[] {
  const secrets = inGit.toSorted((a, b) => sharedLength(a.path ?? "", near) - sharedLength(b.path ?? "", near));
  const merged = new Map<string, ClusterEntry>();
  for (const cluster of [...known.flatMap(({ clusters }) => clusters), ...secrets])
    merged.set(cluster.name, { ...merged.get(cluster.name), ...cluster });
  for (const { name, server, labels, annotations, kubernetesVersion, apiVersions } of config.clusters) {
    const under = merged.get(name);
    merged.set(name, {
      name,
      project: under?.project,
      server: server ?? under?.server ?? (name === IN_CLUSTER.name ? IN_CLUSTER.server : `https://${name}.invalid`),
      labels: { ...under?.labels, ...labels },
      annotations: { ...under?.annotations, ...annotations },
      kubernetesVersion: kubernetesVersion ?? under?.kubernetesVersion,
      apiVersions: [...(under?.apiVersions ?? []), ...apiVersions],
    });
  }
  return [...merged.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
