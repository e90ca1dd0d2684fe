import type { VersionSource } from "../../../model/argocd/version.ts";
import { compareVersions } from "../../../model/argocd/version.ts";

/** The repo-server that would render. A setting is undefined where Git does not state it. */
export interface RepoServer {
  version: string;
  versionFrom: VersionSource;
  /** `kustomize.buildOptions`. */
  buildOptions?: string;
  /** `helm.valuesFileSchemes`. */
  valuesFileSchemes?: string[];
  /** `reposerver.allow.oob.symlinks`. */
  allowsOutOfBoundsLinks?: boolean;
  /** Argo CD's own namespace, where it takes Applications from others too. */
  namespace?: string;
}

/** Whether it lacks what came with this release. An assumed version rules nothing out. */
export function isOlderThan(
  release: string,
  { version, versionFrom }: Pick<RepoServer, "version" | "versionFrom">,
): boolean {
  return versionFrom !== "assumed" && compareVersions(version, release) < 0;
}

/** What a render needs to know of the Argo CD and the cluster that it is for. */
export interface RenderTarget {
  kubernetesVersion: string;
  /** Neither configuration nor Argo CD gave that version. */
  assumesVersion: boolean;
  /** Those beyond the built-in ones. */
  apiVersions: readonly string[];
  /** They come from the cluster itself, so no other API is served. */
  listsAllApis: boolean;
  argocd: RepoServer;
}
