import type { Application } from "../../model/argocd/application.ts";
import type { Settings } from "../../model/argocd/settings.ts";
import type { ApplicationInput, ApplicationVersion } from "../../model/inputs/inputs.ts";
import type { Render } from "../../model/inputs/render.ts";
import type { Interpreters } from "../argocd/context.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";
import type { Change } from "../diff/changes.ts";
import type { Targets } from "../simulate/catalog.ts";
import type { CircleView } from "./circle-view.ts";
import type { EditedText } from "./embedded.ts";
import type { LinkGraph } from "./links.ts";
import type { SyncResult } from "./sync-result.ts";
import type { Users } from "./users.ts";

/** All that a rule may look at, for one Application. */
export interface RuleContext extends Interpreters {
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
  /** The texts that those changes write anew, worked out once. */
  editedTexts: () => EditedText[];
  merge: SyncResult;
  revert: SyncResult;
  /** The merge again, with the Applications seeing it in the opposite order. Only where that can matter. */
  reversedOrder?: SyncResult;
  /** With live state: a sync of the target branch as it is, to tell what would go wrong without this change. */
  withoutChange?: SyncResult;
  /** Its cluster, before and after the merge. */
  before: ClusterState;
  after: ClusterState;
  /** Its cluster after the revert. */
  reverted: ClusterState;
  /** The links of each of those three. */
  links: Record<"before" | "after" | "reverted", LinkGraph>;
  /** Who uses what, after the merge. */
  users: Users;
  circle: CircleView;
  /** Its `manifest-generate-paths` tells Argo CD that the change does not concern it. */
  isOutsideGeneratePaths: boolean;
}

/** Where this is false, what was left out may hold anything. */
export function isWhollyRendered({ renders }: RuleContext): boolean {
  return [renders.base, renders.head].every((render) => !render || (render.status === "rendered" && !render.partial));
}
