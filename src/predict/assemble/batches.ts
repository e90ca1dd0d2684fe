import { applicationId } from "../../model/ids.ts";
import { uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import { placeOf } from "../simulate/circles.ts";
import { type Outcomes, outcomesOf } from "./outcomes.ts";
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
export function outcomesByCircle(part: RenderCatalog, batch: KeyedCircle[]): Map<string, Outcomes> | undefined {
  const byKey = new Map<string, Outcomes>();
  const byMember = new Map<string | undefined, Outcomes>();
  for (const { key, ids } of batch) {
    const outcomes: Outcomes = { applications: [], unjudged: [] };
    byKey.set(key, outcomes);
    for (const id of ids) byMember.set(id, outcomes);
  }
  for (const outcome of outcomesOf(part, new Map()).applications) {
    const outcomes = byMember.get(applicationId(outcome.plan));
    if (!outcomes) return undefined;
    outcomes.applications.push(withCommands(outcome, undefined));
  }
  for (const [cluster, { unjudged }] of part.facts) {
    for (const { ref, ...left } of unjudged) {
      const outcomes = byMember.get(part.circles().nameAt(placeOf(cluster, ref)));
      if (!outcomes) return undefined;
      outcomes.unjudged = uniqueBy([...outcomes.unjudged, left], keyOf);
    }
  }
  return byKey;
}
