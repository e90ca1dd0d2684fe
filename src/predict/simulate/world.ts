import type { AppProject } from "../../model/argocd/project.ts";
import type { ApplicationInput, ApplicationVersion } from "../../model/inputs/inputs.ts";
import type { LastSync } from "../argocd/trigger.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";

/** An Application as its Argo CD holds it. */
export interface DeployedApplication {
  input: ApplicationInput;
  /** Absent while it does not exist. */
  version?: ApplicationVersion;
  lastSync?: LastSync;
  /** What it rendered when it last could. */
  rendered: Manifest[];
  /** An operation of it hangs. */
  stuck: boolean;
  /** Its objects may not be as Git left them, so the next commit may find it out of sync. */
  mayBeOutOfSync: boolean;
}

/** Every cluster and every Argo CD at one moment. */
export interface World {
  clusters: Map<string, ClusterState>;
  applications: Map<string, DeployedApplication>;
  /** By `instance/name`. One that is not here is not in Git, and is taken to allow everything. */
  projects: Map<string, AppProject | "removed">;
}

export function cloneWorld({ clusters, applications, projects }: World): World {
  return {
    clusters: new Map([...clusters].map(([key, cluster]) => [key, cluster.clone()])),
    applications: new Map([...applications].map(([id, deployed]) => [id, { ...deployed }])),
    projects: new Map(projects),
  };
}

export function clusterIn(world: World, key: string): ClusterState {
  const cluster = world.clusters.get(key);
  if (!cluster) throw new Error(`There is no cluster ${key}`);
  return cluster;
}
