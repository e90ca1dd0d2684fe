import type { Sync } from "../../model/plan.ts";
import type { Catalog } from "../sync/catalog.ts";
import type { Simulation } from "../sync/simulate.ts";
import { type Obstacle, type Operation, obstaclesOf, type Trace } from "../sync/trace.ts";
import type { World } from "../sync/world.ts";
import { type Effect, effectsReader, intendedEffects } from "./effects.ts";

/** How one commit goes for one Application. */
export interface Course {
  trace: Trace;
  /** The one that a plan describes: the last that is no self-heal. */
  operation?: Operation;
  obstacles: Obstacle[];
  trigger: Sync["trigger"];
  outcome: Sync["outcome"];
  /** What it does, or for a sync that stops, sets out to do. */
  effects: Effect[];
  /** What it has really done by the end. */
  done: Effect[];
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

export function courseReader(catalog: Catalog, simulation: Simulation): (id: string) => Course {
  const effectsOf = effectsReader(catalog, simulation);
  return (id) => {
    const trace = simulation.traces.get(id) ?? { operations: [], doubts: [], queued: false };
    const operation = trace.operations.findLast(({ selective }) => !selective) ?? trace.operations.at(-1);
    const refusal = trace.idle?.why === "refused" ? trace.idle.obstacles : trace.doubts;
    const obstacles = [...(operation ? obstaclesOf(operation) : []), ...refusal];
    const done = effectsOf(id);
    const effects = operation && operation.outcome !== "succeeds" ? intendedEffects(operation, done) : done;
    const { before, after } = simulation;
    return {
      trace,
      operation,
      obstacles,
      trigger: triggerOf(trace, operation),
      outcome: outcomeOf(trace, operation, obstacles),
      effects,
      done,
      before,
      after,
    };
  };
}
