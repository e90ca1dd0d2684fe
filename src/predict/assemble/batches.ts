import { applicationId } from "../../model/ids.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import type { ApplicationOutcome } from "./outcomes.ts";
import { outcomesOf } from "./outcomes.ts";
import { type KeyedCircle, withCommands } from "./reuse.ts";

/** How many Applications are simulated at once. It bounds the memory of a plan of thousands. */
const BATCH = 200;

export function* batchesOf(circles: KeyedCircle[]): Generator<KeyedCircle[]> {
  let batch: KeyedCircle[] = [];
  let size = 0;
  for (const circle of circles) {
    batch.push(circle);
    size += circle.ids.length;
    if (size < BATCH) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length) yield batch;
}

/** Each circle's outcomes, by key, from a catalog without the other circles. Undefined if something happened outside them. */
export function outcomesByCircle(
  part: RenderCatalog,
  batch: KeyedCircle[],
  failedCommits: ReadonlyMap<string, string>,
): Map<string, ApplicationOutcome[]> | undefined {
  const byKey = new Map(batch.map(({ key }): [string, ApplicationOutcome[]] => [key, []]));
  const byMember = new Map(batch.flatMap(({ key, ids }) => ids.map((id) => [id, byKey.get(key)] as const)));
  for (const outcome of outcomesOf(part, failedCommits)) {
    const outcomes = byMember.get(applicationId(outcome.plan));
    if (!outcomes) return undefined;
    outcomes.push(withCommands(outcome, undefined));
  }
  return byKey;
}
