import type { ScriptResult } from "../../model/argocd/health-script.ts";
import type { ApplicationVersion } from "../../model/inputs/inputs.ts";
import type { RenderFailure } from "../../model/inputs/render.ts";
import type { Path } from "../../model/json.ts";
import type { Phase } from "../../model/plan.ts";
import type { Unserved } from "../cluster/api/api.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Method } from "../cluster/api/merge.ts";
import type { HealthScript } from "../cluster/health.ts";
import type { LiveObject } from "../cluster/state/cluster.ts";
import type { Wait } from "../cluster/state/wait.ts";
import type { Violation } from "../cluster/validation/violation.ts";
import type { Denial } from "./project.ts";
import type { ClosedWindow } from "./windows.ts";

/** Only a `certain` obstacle stops the walk. An `old` one is on the target branch too, which is taken to work. */
export type Certainty = "certain" | "likely" | "old";

export type Obstacle = { certainty: Certainty } & (
  | { type: "render"; failure: RenderFailure; resource?: undefined }
  | { type: "empty"; resource?: undefined }
  | { type: "project"; denial: Denial; resource?: Manifest }
  | { type: "shared"; owner: string; resource: Manifest }
  | { type: "unserved"; unserved: Unserved; resource: Manifest }
  | { type: "namespace"; resource: Manifest }
  | {
      type: "violation";
      violation: Violation;
      method: Method;
      stage: "compare" | "apply" | "delete";
      resource: Manifest;
    }
  | { type: "wait"; wait: Wait; resource: Manifest }
  /** The team's own health check fails on it. With no `error`, it calls it Degraded. */
  | { type: "health-script"; error?: ScriptResult["error"]; resource: Manifest }
  /** Deleted while the sync waited for it. */
  | { type: "vanished"; resource: Manifest }
);

export type ObstacleOf<T extends Obstacle["type"]> = Extract<Obstacle, { type: T }>;

export function isCertain(obstacle: Obstacle): boolean {
  return obstacle.certainty === "certain";
}

export function waitObstacle(wait: Wait): ObstacleOf<"wait"> {
  return { type: "wait", wait, resource: wait.resource, certainty: wait.likely ? "likely" : "certain" };
}

export interface Difference {
  modified: boolean;
  /** The fields that differ, and those that would but for `ignoreDifferences`. */
  paths: Path[];
  ignored: Path[];
  /** Argo CD cannot work the difference out. */
  errors: Obstacle[];
}

/** A row of the Application's resource list. With no target, it requires pruning. */
export interface ResourceStatus {
  manifest: Manifest;
  target?: Manifest;
  live?: LiveObject;
  /** Hooks and skipped resources have none; a kind that the project forbids is unknown. */
  status: "synced" | "out-of-sync" | "none" | "unknown";
  difference?: Difference;
}

export interface Comparison {
  resources: ResourceStatus[];
  hooks: Manifest[];
  outOfSync: boolean;
  errors: Obstacle[];
}

export interface Task {
  phase: Phase;
  wave: number;
  /** The target, or for a prune the live object. */
  manifest: Manifest;
  hook: boolean;
  prune: boolean;
}

export interface TraceStep {
  phase: Phase;
  wave: number;
  tasks: Task[];
  reached: boolean;
}

export interface UnknownHealth {
  resource: Manifest;
  script: HealthScript;
}

/** A sync, or an Application's deletion. */
export interface Operation {
  trigger: "automatic" | "manual" | "deletion";
  /** A self-heal: only what is out of sync, and no hooks. */
  selective: boolean;
  version: ApplicationVersion;
  /** What Argo CD saw when it started. */
  comparison?: Comparison;
  outcome: "succeeds" | "fails" | "hangs";
  steps: TraceStep[];
  obstacles: Obstacle[];
  /** The waits that it is stuck in, and the likely ones that the walk let pass. */
  waits: Wait[];
  unknownHealth: UnknownHealth[];
  /** What failed at first, where a retry got past it. */
  fixedByRetry: Obstacle[];
  retries: number;
  /** What it waited for until someone synced another Application. */
  waitedForPerson: Wait[];
}

export function obstaclesOf({ obstacles, waits }: Operation): Obstacle[] {
  return [...obstacles, ...waits.map(waitObstacle)];
}

/** Why an Application gets no sync, or no further one. */
export type Idle =
  | { why: "refused"; obstacles: Obstacle[] }
  | { why: "window"; closedWindow: ClosedWindow }
  /** `by` names an Application in an earlier step of its `RollingSync`. */
  | { why: "held"; by: string }
  | { why: "only-prunes" | "already-attempted" | "unchecked" | "skip-reconcile" };

/** What one commit does to one Application. */
export interface Trace {
  operations: Operation[];
  /** The comparison that started its last sync, or the last comparison of all when there was no sync. */
  comparison?: Comparison;
  idle?: Idle;
  /** Obstacles that stopped nothing, seen outside any operation. */
  nonBlocking: Obstacle[];
  /** The sync starts only when this window opens. */
  deferred?: ClosedWindow;
  /** Its new spec, or its deletion, comes only with a manual sync of this Application. */
  awaitsParent?: string;
  /** It first had to queue behind a stuck operation. */
  queued: boolean;
}
