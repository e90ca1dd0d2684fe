import type { LoadError } from "../../io/errors.ts";
import type { Application } from "../../model/argocd/application.ts";
import type { AppProject } from "../../model/argocd/project.ts";
import type { RenderedBranch } from "../../model/inputs/assumption.ts";
import type { ApplicationVersion, Sides } from "../../model/inputs/inputs.ts";
import type { Json } from "../../model/json.ts";
import type { Ref } from "../../model/kube/ref.ts";
import type { Location } from "../../model/location.ts";
import type { DeclaringSource, UncheckedCause } from "../../model/unchecked.ts";
import type { Reads } from "../render/reads.ts";
import type { ReadScope } from "./read-scope.ts";
import type { Root } from "./roots.ts";
import type { ClusterEntry } from "./scan/clusters.ts";
import type { ArgoCmData } from "./scan/settings.ts";

/** The way by which discovery reached an object. */
export interface Provenance {
  root: Root;
  /** The Application that deploys it. */
  parent?: FoundApplication;
  /** The chain that leads to it: the root's id, then `Kind name` of each parent and set, and last its own. */
  owners: string[];
  origin?: Location;
}

export interface ParsedApplication {
  /** With the sources by which this repository's changes reach it. */
  object: Application;
  /** Set where those are not the sources that it declares. */
  renderedBranch?: RenderedBranch;
}

export interface FoundApplication extends Provenance, ParsedApplication {
  set?: ApplicationVersion["set"];
  /** Tells its set from another of the same name. */
  setSpec?: Json;
  reads: Reads;
  /** Argo CD holds an Application of this name. */
  isLive?: boolean;
  /**
   * Its set selects clusters that are not known. `no-clusters` and `no-match`: it is for a made-up one, because no
   * cluster is known, or none of the known ones matches. `in-cluster`: it is for Argo CD's own, whose labels are unknown.
   */
  standIn?: "no-clusters" | "no-match" | "in-cluster";
  /** For an assumed Application: why it may not exist. Absent where the repository declares no Applications at all. */
  unconfirmed?: UncheckedCause;
  /** Nothing declares it; this is the environment that it stands for. */
  assumedFor?: string;
  /** Discovery could not render it, so what it declares is unknown. */
  unrendered?: boolean;
}

export interface FoundProject extends Provenance {
  object: AppProject;
  /** The fields of `spec` that its manifest has. */
  stated: string[];
}

export interface FoundSet extends Provenance {
  name: string;
  scope: ReadScope;
  /** The clusters that had to be made up for it. */
  standIns: ClusterEntry[];
  /** The clusters that it singles out by name. */
  clusterNames: string[];
}

/** A place where discovery could not go on. What lies behind it is unknown, not gone. */
export interface UnresolvedSource extends Provenance {
  source: DeclaringSource;
  error: LoadError;
  /** Where it may hide the effect of a change. */
  scope: ReadScope;
  /** A hash of its text, to tell whether the change edits it. */
  version: string;
  /** It is an Application that does not render. That is reported with the Application. */
  isApplication?: boolean;
  /**
   * The files show that it has Applications of its own, so another Application that reads the same files does not cover
   * it.
   */
  hasOwnFiles?: boolean;
}

/** All that one root leads to. */
export interface RootContents {
  root: Root;
  applications: FoundApplication[];
  projects: FoundProject[];
  /** What else the root itself holds, such as a Namespace for each Application. */
  others: Ref[];
  settings: ArgoCmData[];
  clusters: ClusterEntry[];
  sets: FoundSet[];
  unresolved: UnresolvedSource[];
  /** What the root itself reads. */
  reads: string[];
}

/** One Application, as each side declares it. */
export interface DiscoveredApplication extends Partial<Sides<FoundApplication>> {
  name: string;
  instance: string;
}
