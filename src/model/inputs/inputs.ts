import type { Application } from "../argocd/application.ts";
import type { IgnoredInApplication, RolloutPlace } from "../argocd/application-set.ts";
import type { Live } from "../argocd/live.ts";
import type { AppProject } from "../argocd/project.ts";
import type { ApplicationSetPolicy, Settings } from "../argocd/settings.ts";
import type { VersionSource } from "../argocd/version.ts";
import type { Basis } from "../basis.ts";
import type { Config } from "../config/config.ts";
import type { Promoted } from "../evidence.ts";
import type { Document } from "../kube/document.ts";
import type { Ref } from "../kube/ref.ts";
import type { PathAccount } from "../ledger.ts";
import type { Location } from "../location.ts";
import type { RegoPolicies } from "../rego.ts";
import type { UncheckedCause } from "../unchecked.ts";
import type { ChartUpgrade } from "../upgrade.ts";
import type { Assumption } from "./assumption.ts";
import type { ImageAnswer } from "./images.ts";
import type { Problem } from "./problem.ts";
import type { Render } from "./render.ts";

/** `base` is the target branch's tip; `head` is the result of merging the change into it. */
export const SIDES = ["base", "head"] as const;
export type Side = (typeof SIDES)[number];
export type Sides<T> = Record<Side, T>;

/** All that `predict` may know about the repository. */
export interface Inputs {
  repository: { url: string; targetBranch: string };
  /** `head` is the change's own last commit, not the merge result. */
  commits: Sides<string>;
  changedPaths: string[];
  /** What became of each. One that has no account counts as unknown. */
  paths: PathAccount[];
  /** ISO 8601. */
  now: string;
  config: Config;
  instances: Instance[];
  /** Every Application found on either side, rendered or not. */
  applications: ApplicationInput[];
  /** What clusters have from elsewhere than Argo CD. `clusters` are globs on their names. */
  clusterManifests?: { clusters: string[]; documents: Document[] }[];
  /** The target branch's Rego policies, and the change's own where it edits them. */
  rego?: RegoPolicies;
  editedRego?: RegoPolicies & { path: string };
  /** By the id of an Application: its new versions, and what the environment before has had. */
  promoted?: ReadonlyMap<string, Promoted[]>;
  /** What registries have said, by `questionKey`. They are asked once a prediction has found the new images. */
  imageAnswers?: ReadonlyMap<string, ImageAnswer>;
  /** Each `group/version/Kind` that a catalogue had a schema for. */
  catalogued?: string[];
  problems: Problem[];
  assumptions: Assumption[];
}

/** One Argo CD. */
export interface Instance {
  name: string;
  /** Such as `3.4` or `3.3.6`: what runs before the merge. */
  argocdVersion: string;
  argocdVersionFrom: VersionSource;
  settings: Sides<Settings>;
  projects: Sides<Declared<AppProject>[]>;
  /** Its own Namespace, and what its roots hold besides Applications, which is taken to be applied at the merge. */
  bootstrapped: Ref[];
  /** The change removes the root from which it is made, so nothing is left to apply to it. */
  isRetired?: boolean;
}

export interface Declared<T> {
  object: T;
  /** The Application of this instance that deploys it. With none, it is taken to be applied at the merge. */
  parent?: string;
  origin?: Location;
}

export interface ApplicationInput {
  name: string;
  instance: string;
  environment: string;
  /** Set where the change moves it out of this environment. */
  previousEnvironment?: string;
  /** It is in no environment, and `environment` is `default`. */
  noEnvironment?: true;
  /**
   * `affected`: its spec, project, settings or a file that it reads changed; both sides are rendered.
   * `pinned`: files that it would read changed, but it follows another revision; it is not rendered.
   * `neighbour`: untouched, and rendered because the change can reach into its namespace or cluster.
   * `untouched`: not rendered, unless discovery had to.
   */
  selection: "affected" | "pinned" | "neighbour" | "untouched";
  basis: Basis;
  /** It is only found in the files, and Applications that are known to exist account for the change. */
  neverBlocks?: true;
  /** The changed paths that it reads. */
  changedPaths: string[];
  base?: ApplicationVersion;
  head?: ApplicationVersion;
  /** For a pinned one: each side's files, rendered as if it followed the target branch. */
  unpinned?: Sides<Render>;
  /** The image tags that its values hold back while a chart's own default moves on. */
  heldImages?: HeldImage[];
  /** The remote charts whose version changes. */
  chartUpgrades?: ChartUpgrade[];
  /** Present when live access is configured, for those that are rendered and exist already. */
  live?: Live;
  /** Git's sync policy, kept when the plan follows a different one that the cluster holds. */
  declaredPolicy?: Application["spec"]["syncPolicy"] | null;
}

export interface HeldImage {
  chart: string;
  /** The key in the values. */
  key: string;
  tag: string;
  /** What the new chart is written for. */
  wanted: string;
}

/** An Application as one side declares it. */
export interface ApplicationVersion extends Declared<Application> {
  /** Set when an ApplicationSet generates it. `parent` is then the set's, and `object` has the set's finalizer. */
  set?: SetMembership;
  /** Nothing declares it: it stands for a values file or an overlay, and its sync policy is a guess. */
  assumed: boolean;
  /** Why it may not exist at all. What would be an error is then a warning, and this cause is a gap. */
  unconfirmed?: UncheckedCause;
  /** It follows this branch, which a promoter such as Kargo writes from the target branch. */
  promotion?: string;
  /** For a base side that fails to render: what the last commit that did render left in the cluster. */
  lastRendered?: { commit: string; documents: Document[] };
  cluster: Cluster;
  /**
   * This spec, rendered from the files of each side. The other side's files are rendered only where the change
   * edits both the spec and its files and a `parent` delivers the spec, or where a removed Application had hooks.
   */
  renders: Partial<Sides<Render>>;
}

/** What an ApplicationSet does with one of its Applications. */
export interface SetMembership {
  name: string;
  policy: ApplicationSetPolicy;
  rollout?: RolloutPlace;
  /** Its `ignoreApplicationDifferences` for this Application. */
  ignored?: IgnoredInApplication[];
  /** How much of this change's edit to the Application those cover. `predict` fills it in. */
  ignoresEdit?: "all" | "some";
  /** What `unsupportedIn` found in the set. */
  unsupported?: string[];
}

export interface Cluster {
  /** One name for a cluster however the destination spells it: `in-cluster` for Argo CD's own. */
  name: string;
  server: string;
  /** Such as `1.34`. */
  kubernetesVersion: string;
}
