import type { Application } from "../../model/argocd/application.ts";
import type { Settings } from "../../model/argocd/settings.ts";
import type { ApplicationInput, ApplicationVersion } from "../../model/inputs.ts";
import type { Render } from "../../model/render.ts";
import type { Cluster } from "../cluster/cluster.ts";
import type { Change } from "../diff/changes.ts";
import type { Catalog, Targets } from "../sync/catalog.ts";
import type { Jq } from "../sync/context.ts";
import type { Course } from "./course.ts";

/** All that a rule may look at, for one Application. */
export interface Review {
  id: string;
  input: ApplicationInput;
  /** At head, or at base for one that is removed. */
  version: ApplicationVersion;
  application: Application;
  settings: Settings;
  renders: { base?: Render; head?: Render };
  base: Targets;
  head: Targets;
  changes: Change[];
  merge: Course;
  revert: Course;
  /** The merge again, with the Applications seeing it in the opposite order. Only where that can matter. */
  otherwise?: Course;
  /** With live state: a sync of the target branch as it is, to tell what would go wrong without this change. */
  anyway?: Course;
  /** Its cluster, before and after the merge. */
  before: Cluster;
  after: Cluster;
  catalog: Catalog;
  jq: Jq;
}
