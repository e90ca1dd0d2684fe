import type { IgnoreDifferences } from "./application.ts";
import type { Selector } from "./application-set.ts";
import type { Behaviour } from "./behaviour.ts";
import { behaviourOf } from "./behaviour.ts";
import type { CustomHealthScript } from "./health-script.ts";
import { DEFAULT_ARGOCD } from "./version.ts";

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
  healthScripts: CustomHealthScript[];
  serverSideDiff: boolean;
  /** The controller's `--policy`, where it is set and a set may not override it. */
  applicationSetPolicy?: ApplicationSetPolicy;
  /** Whether the ApplicationSet controller honours `RollingSync`. Absent where Git does not say. */
  progressiveSyncs?: boolean;
  /** Each is merged into the projects that its selector matches. */
  globalProjects: { projectName: string; labelSelector: Selector }[];
  /** `application.namespaces` is set, so Applications may live outside Argo CD's own namespace. */
  takesOtherNamespaces: boolean;
  /** Those of `helm.enable`, `kustomize.enable` and `cluster.inClusterEnabled` that are off. */
  turnedOff: string[];
  /** After how long the controller ends a sync. By default never. */
  syncTimeoutSeconds?: number;
  /** `timeout.hard.reconciliation`, as written: how often everything is rendered afresh. By default never. */
  hardRefreshEvery?: string;
  /** What its version does. */
  behaviour: Behaviour;
}

function filter(apiGroups: string, kinds = ""): ResourceFilter {
  return { apiGroups: apiGroups.split(","), kinds: kinds.split(" ").filter(Boolean), clusters: [] };
}

/** Argo CD leaves these out whatever its settings say. */
export const CORE_EXCLUSIONS: readonly ResourceFilter[] = [
  filter("events.k8s.io,metrics.k8s.io"),
  filter("", "Event"),
  filter("coordination.k8s.io", "Lease"),
];

/** `resource.exclusions` in the `argocd-cm` that Argo CD 3 ships. */
const STOCK_EXCLUSIONS: readonly ResourceFilter[] = [
  filter(",discovery.k8s.io", "Endpoints EndpointSlice"),
  filter(
    "authentication.k8s.io,authorization.k8s.io",
    "SelfSubjectReview TokenReview LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
  ),
  filter("certificates.k8s.io", "CertificateSigningRequest"),
  filter("cert-manager.io", "CertificateRequest"),
  filter("cilium.io", "CiliumIdentity CiliumEndpoint CiliumEndpointSlice"),
  filter(
    "kyverno.io,reports.kyverno.io,wgpolicyk8s.io",
    "PolicyReport ClusterPolicyReport EphemeralReport ClusterEphemeralReport AdmissionReport ClusterAdmissionReport BackgroundScanReport ClusterBackgroundScanReport UpdateRequest",
  ),
];

/** The settings of a stock installation. */
export function defaultSettings(version: string = DEFAULT_ARGOCD): Settings {
  const behaviour = behaviourOf(version);
  return {
    trackingMethod: behaviour.tracksByAnnotation ? "annotation" : "label",
    instanceLabelKey: "app.kubernetes.io/instance",
    kustomizeBuildOptions: "",
    exclusions: behaviour.hasDefaultExclusions ? [...STOCK_EXCLUSIONS] : [],
    inclusions: [],
    ignoreDifferences: [],
    healthScripts: [],
    serverSideDiff: false,
    globalProjects: [],
    takesOtherNamespaces: false,
    turnedOff: [],
    behaviour,
  };
}
