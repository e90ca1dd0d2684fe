import type { Objection } from "../../../model/kube/admission.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import type { Reference } from "../../../model/kube/references.ts";
import type { Manifest } from "../api/manifest.ts";

export type WaitCause =
  /** `undeclared`: nothing in Git provides it. */
  | { type: "reference"; target: Ref; reference: Reference; undeclared: boolean }
  /** `isSurge`: the quota has room for the new pods, but not while the old ones still run. */
  | { type: "pod-refused"; objection: Objection; isSurge: boolean }
  /** Its operator needs this other object. */
  | { type: "dependency"; target: Ref }
  /** It was deleted while the sync waited for it. */
  | { type: "vanished" }
  | { type: "first-consumer" }
  | { type: "storage"; target: Ref }
  | { type: "scale-target"; target: Ref }
  | { type: "paused"; field: string }
  | { type: "degraded"; degradedReason: string }
  | { type: "deletion"; holders: Manifest[] }
  | { type: "confirmation"; option: string };

export interface WaitReason {
  cause: WaitCause;
  /** Git alone cannot be certain of it. */
  likely: boolean;
  /** After this many seconds the object counts as Degraded. */
  deadline?: number;
}

/** Why an object is not healthy, or not gone. */
export interface Wait extends WaitReason {
  resource: Manifest;
}
