import type { Side } from "../../model/inputs/inputs.ts";
import type { Repos } from "../open/repos.ts";
import type { Renderer } from "../render/renderer.ts";
import type { ApplicationSets } from "./application-set/application-sets.ts";
import type { ApplicationParser } from "./declared.ts";
import type { InstallValues } from "./install-values.ts";
import type { Buildables } from "./scan/buildables.ts";
import type { ClusterEntry, InstanceScope } from "./scan/clusters.ts";
import type { Scan } from "./scan/scan.ts";
import type { ArgoCmData } from "./scan/settings.ts";
import type { ArgoCdVersions } from "./versions.ts";

/** What discovery works with on one side. */
export interface DiscoveryContext {
  side: Side;
  repos: Repos;
  renderer: Renderer;
  parser: ApplicationParser;
  sets: ApplicationSets;
  installValues: InstallValues;
  /** The names of the Applications that the live Argo CDs hold. */
  liveNames: ReadonlySet<string>;
  scan: Scan;
  versions: ArgoCdVersions;
  /** Argo CD's settings as the files show them, before anything is rendered. */
  settings: ArgoCmData[];
  /** The known clusters. Of several with one name, the one that is declared nearest to the scope's file. */
  clustersFor(scope: InstanceScope): ClusterEntry[];
  /** Live access or the configuration gives the clusters' labels, so a selector that matches none of them matches nothing. */
  knowsAllClusters: boolean;
  /** The charts and kustomizations of this side. */
  buildables(): Promise<Buildables>;
}
