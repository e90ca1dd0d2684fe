import type { Objection } from "../../../model/kube/admission.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Method } from "../api/merge.ts";
import type { Type } from "../api/type.ts";
import type { Kind } from "../kinds/kind.ts";
import type { ClusterState, LiveObject } from "../state/cluster.ts";
import type { Wait } from "../state/wait.ts";
import type { Violation } from "../validation/violation.ts";

/** One write, as the steps of admission see it. */
export interface AdmissionRequest {
  manifest: Manifest;
  method: Method;
  kind: Kind;
  type: Type | undefined;
  /** The object that the write updates. Absent when it creates one. */
  live?: LiveObject;
  /** What the API server would store. It is worked out on first use. */
  result: Manifest;
}

/** Why the API server refuses a write, or what it warns of. */
export type Refusal =
  | { type: "namespace"; likely: boolean }
  | { type: "wait"; wait: Wait }
  | { type: "violation"; violation: Violation }
  | { type: "warning"; objection: Objection };

export type AdmissionStep = (request: AdmissionRequest, cluster: ClusterState) => Iterable<Refusal>;

export function violationsIn(refusals: Iterable<Refusal>): Violation[] {
  return [...refusals].flatMap((refusal) => (refusal.type === "violation" ? [refusal.violation] : []));
}

export function warningsIn(refusals: Refusal[]): Objection[] {
  return refusals.flatMap((refusal) => (refusal.type === "warning" ? [refusal.objection] : []));
}
