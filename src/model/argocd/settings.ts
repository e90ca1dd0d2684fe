import type { IgnoreDifferences } from "./application.ts";

export interface ResourceFilter {
  apiGroups: string[];
  kinds: string[];
  clusters: string[];
}

export type ApplicationSetPolicy = "sync" | "create-only" | "create-update" | "create-delete";

/** What `argocd-cm` and `argocd-cmd-params-cm` say, as far as it changes a plan. */
export interface Settings {
  trackingMethod: "annotation" | "label" | "annotation+label";
  instanceLabelKey: string;
  kustomizeBuildOptions: string;
  exclusions: ResourceFilter[];
  inclusions: ResourceFilter[];
  /** `resource.customizations.ignoreDifferences.*`, with `all` as group and kind `*`. */
  ignoreDifferences: IgnoreDifferences[];
  /** `group/Kind` globs that have a Lua health check; the core group is "". */
  customHealthChecks: string[];
  serverSideDiff: boolean;
  /** The controller's `--policy`, where it is set and a set may not override it. */
  applicationSetPolicy?: ApplicationSetPolicy;
}

export function defaultSettings(): Settings {
  return {
    trackingMethod: "annotation",
    instanceLabelKey: "app.kubernetes.io/instance",
    kustomizeBuildOptions: "",
    exclusions: [],
    inclusions: [],
    ignoreDifferences: [],
    customHealthChecks: [],
    serverSideDiff: false,
  };
}
