/** What is assumed where nothing says otherwise. */
export const DEFAULT_ARGOCD = "3.4";

/** Where an instance's version comes from, the most trusted first. */
export type VersionSource = "live" | "configuration" | "git" | "assumed";

/** For releases of Argo CD and of its tools, such as `v3.4.3` or `3.4`. A missing patch number counts as 0. */
export function compareVersions(a: string, b: string): number {
  const parts = (version: string): number[] => (version.match(/\d+/g) ?? []).map(Number);
  const left = parts(a);
  const right = parts(b);
  return [0, 1, 2].map((index) => (left[index] ?? 0) - (right[index] ?? 0)).find(Boolean) ?? 0;
}

interface Release {
  argocd: string;
  /** The first version of the community's argo-cd chart that installs it. */
  chart: string;
  helm: string;
  kustomize: string;
}

/** From `hack/tool-versions.sh` in each minor's latest release, and from the history of argoproj/argo-helm. */
const RELEASES: readonly [Release, ...Release[]] = [
  { argocd: "2.12", chart: "7.4.0", helm: "3.15.2", kustomize: "5.4.2" },
  { argocd: "2.13", chart: "7.7.0", helm: "3.15.4", kustomize: "5.4.3" },
  { argocd: "2.14", chart: "7.8.0", helm: "3.16.3", kustomize: "5.4.3" },
  { argocd: "3.0", chart: "8.0.0", helm: "3.17.1", kustomize: "5.6.0" },
  { argocd: "3.1", chart: "8.3.0", helm: "3.18.4", kustomize: "5.7.0" },
  { argocd: "3.2", chart: "9.1.0", helm: "3.18.4", kustomize: "5.7.0" },
  { argocd: "3.3", chart: "9.4.0", helm: "3.19.4", kustomize: "5.8.1" },
  { argocd: "3.4", chart: "9.5.12", helm: "3.19.4", kustomize: "5.8.1" },
  { argocd: "3.5", chart: "10.2.3", helm: "4.2.1", kustomize: "5.8.1" },
  // Read before its release. The chart is the first after the last one that is known to install 3.5.
  { argocd: "3.6", chart: "10.10.0", helm: "4.2.4", kustomize: "5.8.1" },
];

/** The Helm and the Kustomize in repo-server's image. Beyond the table, those of its nearest end. */
export function bundledTools(argocdVersion: string): Pick<Release, "helm" | "kustomize"> {
  return RELEASES.findLast(({ argocd }) => compareVersions(argocd, argocdVersion) <= 0) ?? RELEASES[0];
}

/** The minor version that a version of the argo-cd chart installs. An older chart than the table's gives 2.11. */
export function versionInstalledBy(chartVersion: string): string {
  const release = RELEASES.findLast(({ chart }) => compareVersions(chart, chartVersion) <= 0);
  return release?.argocd ?? "2.11";
}

/** For a version outside the table: the nearest one in it, which is modelled in its place. */
export function standInFor(version: string): string | undefined {
  const minor = /\d+\.\d+/.exec(version)?.[0] ?? version;
  if (RELEASES.some(({ argocd }) => argocd === minor)) return undefined;
  return (RELEASES.findLast(({ argocd }) => compareVersions(argocd, minor) <= 0) ?? RELEASES[0]).argocd;
}
