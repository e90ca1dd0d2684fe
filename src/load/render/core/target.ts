/** What a render needs to know of the Argo CD and the cluster that it is for. */
export interface RenderTarget {
  kubernetesVersion: string;
  /** Neither configuration nor Argo CD gave that version. */
  assumesVersion: boolean;
  /** Those beyond the built-in ones. */
  apiVersions: readonly string[];
  /** They come from the cluster itself, so no other API is served. */
  listsAllApis: boolean;
  /** `kustomize.buildOptions`; undefined when Git does not hold `argocd-cm`. */
  buildOptions: string | undefined;
}
