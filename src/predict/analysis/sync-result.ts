import type { Sync } from "../../model/plan.ts";
import type { UnknownHealth } from "../argocd/trace.ts";
import { type Obstacle, type Operation, obstaclesOf, type Trace } from "../argocd/trace.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { isProtected } from "../cluster/protected.ts";
import { kindOf } from "../cluster/registry.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import type { Simulation } from "../simulate/simulate.ts";
import type { World } from "../simulate/world.ts";
import { clusterIn } from "../simulate/world.ts";
import { type Effect, effectsReader, intendedEffects } from "./effects.ts";

/** How one commit goes for one Application. */
export interface SyncResult {
  trace: Trace;
  /** The operation that the plan describes: the last one, not counting self-heals. */
  operation?: Operation;
  obstacles: Obstacle[];
  trigger: Sync["trigger"];
  outcome: Sync["outcome"];
  /** Nothing is known to stand in its way. A health check that we cannot run may still leave the outcome unknown. */
  isUnobstructed: boolean;
  /** The objects that it writes and then awaits, whose health only a script decides. */
  unknownHealth: UnknownHealth[];
  /** What it does, or for a sync that stops, sets out to do. */
  effects: Effect[];
  /** What it has really done by the end. */
  done: Effect[];
  /** What deleting an object destroys, as the end of "deletes it with …". Undefined where no data is lost. */
  lossOf: (manifest: Manifest) => string | undefined;
  before: World;
  after: World;
}

function triggerOf({ idle, awaitsParent }: Trace, operation: Operation | undefined): Sync["trigger"] {
  if (idle?.why === "unchecked") return "unknown";
  if (operation?.trigger === "deletion")
    return operation.outcome !== "succeeds" ? "none" : awaitsParent ? "manual" : "automatic";
  return operation?.trigger ?? "none";
}

function outcomeOf({ idle, queued }: Trace, operation: Operation | undefined, obstacles: Obstacle[]): Sync["outcome"] {
  if (queued) return "hangs";
  if (idle?.why === "unchecked") return "unknown";
  if (operation && operation.outcome !== "succeeds") return operation.outcome;
  if (idle?.why === "refused") return "fails";
  return obstacles.some(({ certainty }) => certainty === "likely") ? "unknown" : "succeeds";
}

function lossReader(catalog: RenderCatalog, before: World, id: string): SyncResult["lossOf"] {
  const input = catalog.application(id);
  const version = input?.base ?? input?.head;
  return (manifest) => {
    const { ref } = manifest;
    const cluster = input && version && clusterIn(before, catalog.clusterKey(input, version));
    return (
      (cluster && kindOf(ref).destroys?.(manifest, cluster)) ??
      (isProtected(ref, catalog.inputs.config) ? "its data, which `protected` guards" : undefined)
    );
  };
}

export function syncResultReader(
  catalog: RenderCatalog,
  simulation: Simulation,
  isRevert = false,
): (id: string) => SyncResult {
  const effectsOf = effectsReader(catalog, simulation);
  return (id) => {
    const trace = simulation.traces.get(id) ?? { operations: [], nonBlocking: [], queued: false };
    const last = trace.operations.findLast(({ selective }) => !selective) ?? trace.operations.at(-1);
    // On a revert, it first retries the failed spec. Its parent then restores the old one, so that failure does not
    // count.
    const isOvertaken =
      isRevert &&
      last?.outcome === "fails" &&
      !trace.idle &&
      last.trigger !== "deletion" &&
      last.version !== simulation.after.applications.get(id)?.version;
    const operation = isOvertaken ? undefined : last;
    const refusal = trace.idle?.why === "refused" ? trace.idle.obstacles : trace.nonBlocking;
    const obstacles = [...(operation ? obstaclesOf(operation) : []), ...refusal];
    const done = effectsOf(id);
    const effects = operation && operation.outcome !== "succeeds" ? intendedEffects(operation, done) : done;
    const { before, after } = simulation;
    const written = new Set(done.map(({ manifest }) => manifest.key));
    const unknownHealth = operation?.unknownHealth.filter(({ resource }) => written.has(resource.key)) ?? [];
    const outcome = outcomeOf(trace, operation, obstacles);
    const isUnobstructed = outcome === "succeeds";
    return {
      trace,
      operation,
      obstacles,
      trigger: triggerOf(trace, operation),
      outcome: isUnobstructed && unknownHealth.some(({ script }) => script === "custom") ? "unknown" : outcome,
      isUnobstructed,
      unknownHealth,
      effects,
      done,
      lossOf: lossReader(catalog, before, id),
      before,
      after,
    };
  };
}
