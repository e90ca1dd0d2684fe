import * as z from "zod";
import { isObject, type JsonObject } from "../json.ts";
import type { Ref } from "../kube/ref.ts";
import type { UncheckedCause } from "../unchecked.ts";
import type { Application } from "./application.ts";

/** What one Argo CD says of an Application, or why it could not be asked. */
export type Live = LiveApplication | { checked: false; cause: UncheckedCause };

export interface LiveApplication {
  checked: true;
  object: Application;
  health: string;
  /** When it got that health. An older Argo CD does not say. */
  healthSince?: string;
  conditions: { type: string; message: string }[];
  operation?: LiveOperation;
  /** Its resources, hooks aside. A Secret's values are masks, equal where the values are equal. */
  resources: LiveResource[];
  /** All that it has in the cluster, with hooks, and what its resources own. */
  nodes: LiveNode[];
  /** The unmanaged objects of its namespace. Absent unless its project monitors orphaned resources. */
  unmanaged?: Ref[];
}

export interface LiveResource {
  ref: Ref;
  /** The object as JSON, which takes far less memory than the parsed object. Absent if the cluster lacks it. */
  text?: string;
  /** For a Secret: what Argo CD would apply. */
  target?: JsonObject;
}

export function objectOfLive({ text }: Pick<LiveResource, "text">): JsonObject | undefined {
  const value: unknown = JSON.parse(text || "null");
  return isObject(value) ? value : undefined;
}

export interface LiveOperation {
  phase: string;
  message: string;
  startedAt: string;
  /** Set while it runs and is not going to get through. It has the pod that it waits for, if one cannot start. */
  stuck?: { pod?: PodTrouble };
  /** What its last attempt failed on. */
  failed: Pick<Ref, "kind" | "name">[];
}

export interface PodTrouble {
  /** The workload or the hook that the pod belongs to. */
  owner: Ref;
  reason: string;
}

export interface LiveNode {
  ref: Ref;
  owner?: Ref;
  health?: { status: string; message: string };
  /** A pod's state, such as `CrashLoopBackOff`. */
  reason?: string;
  restarts?: number;
  /** Milliseconds since the epoch. */
  createdAt?: number;
}

/** What a review rests on in Argo CD, so that a sweep can tell when that has changed. */
export const liveFactsSchema = z.object({
  repositoryIds: z.array(z.string()),
  /** The Applications whose state was read. */
  names: z.array(z.string()),
  digest: z.string(),
});

export type LiveFacts = z.infer<typeof liveFactsSchema>;
