import type { JsonObject } from "../json.ts";
import type { Ref } from "../kube/ref.ts";
import type { UncheckedCause } from "../unchecked.ts";
import type { Application } from "./application.ts";

/** What one Argo CD says of an Application, or why it could not be asked. */
export type Live = LiveApplication | { checked: false; cause: UncheckedCause };

export interface LiveApplication {
  checked: true;
  object: Application;
  health: string;
  conditions: { type: string; message: string }[];
  operation?: { phase: string; message: string; startedAt: string };
  /** Its resources, hooks aside. A Secret's values are masks, equal where the values are equal. */
  resources: { ref: Ref; live?: JsonObject; target?: JsonObject }[];
  /** All that it has in the cluster, with hooks, and what its resources own. */
  nodes: LiveNode[];
  /** The unmanaged objects of its namespace. Absent unless its project monitors orphaned resources. */
  unmanaged?: Ref[];
}

export interface LiveNode {
  ref: Ref;
  owner?: Ref;
  health?: { status: string; message: string };
  /** A pod's state, such as `CrashLoopBackOff`. */
  reason?: string;
}
