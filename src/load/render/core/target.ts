/** What a render needs to know of the Argo CD and the cluster that it is for. */
export interface RenderTarget {
  kubernetesVersion: string;
  /** Those beyond the built-in ones. */
  apiVersions: readonly string[];
  /** `kustomize.buildOptions`; undefined when Git does not hold `argocd-cm`. */
  buildOptions: string | undefined;
}
