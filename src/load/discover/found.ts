import type { Setback } from "../../io/errors.ts";
import type { Application } from "../../model/argocd/application.ts";
import type { AppProject } from "../../model/argocd/project.ts";
import type { ApplicationVersion } from "../../model/inputs.ts";
import type { Ref } from "../../model/kube/ref.ts";
import type { Location } from "../../model/location.ts";
import type { Reads } from "../render/reads.ts";
import type { ClusterEntry } from "./clusters.ts";
import type { Root } from "./roots.ts";
import type { Fragment } from "./settings.ts";

/** How discovery came to something. */
export interface Trail {
  root: Root;
  /** The Application that deploys it. */
  parent?: FoundApplication;
  /** All that it depends on to be found, itself last: the root's id, then `Kind name` of each parent and set. */
  owners: string[];
  origin?: Location;
}

export interface FoundApplication extends Trail {
  object: Application;
  set?: ApplicationVersion["set"];
  reads: Reads;
  /** Its cluster is made up, so a failure to render it proves nothing. */
  standIn?: boolean;
  /** Nothing declares it; this is the environment that it stands for. */
  assumedFor?: string;
  /** Discovery tried to render it, and could not. */
  opaque?: boolean;
}

export interface FoundProject extends Trail {
  object: AppProject;
}

/** A place where discovery could not go on. What lies behind it is unknown, not gone. */
export interface Gap extends Trail {
  /** Such as "ApplicationSet `web`". */
  what: string;
  setback: Setback;
  /** The files and folders whose changes it may hide. */
  reach: string[];
  /** Its own text, to tell whether the change edits it. */
  version: string;
  /** An Application's own render reports it. */
  quiet?: boolean;
}

/** All that one root leads to. */
export interface Harvest {
  root: Root;
  applications: FoundApplication[];
  projects: FoundProject[];
  /** What else the root itself holds, such as a Namespace for each Application. */
  others: Ref[];
  settings: Fragment[];
  clusters: ClusterEntry[];
  /** The clusters that had to be made up. */
  standIns: ClusterEntry[];
  gaps: Gap[];
  /** What the root itself reads. */
  reads: string[];
}
