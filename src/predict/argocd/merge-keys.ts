import { at, isObject, type Json, type Path } from "../../model/json.ts";
import type { Schema } from "../../model/kube/schema.ts";
import { code } from "../../model/prose.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { fieldOf, resolve, type Type } from "../cluster/api/type.ts";
import type { Violation } from "../cluster/validation/violation.ts";
import type { SyncContext } from "./context.ts";
import { violationObstacles } from "./obstacles.ts";
import type { Obstacle } from "./trace.ts";

/** Go writes a required key out even when it is empty, and drops an optional one. */
function* itemsWithoutKey(
  value: Json | undefined,
  field: Schema | undefined,
  type: Type,
  path: Path,
): Generator<Violation> {
  if (!field) return;
  if (isObject(value)) {
    const { schema } = resolve(type, field);
    for (const [key, item] of Object.entries(value))
      yield* itemsWithoutKey(item, fieldOf(schema, key), type, [...path, key]);
  }
  if (!Array.isArray(value)) return;
  const { mergeKey, items } = field;
  const isOptional = mergeKey && !resolve(type, items).schema.required?.includes(mergeKey);
  for (const [index, item] of value.entries()) {
    if (isOptional && isObject(item) && !at(item, mergeKey)) {
      const fix = `Give it ${code(mergeKey)}, or leave the item out: Argo CD tells the items of this list apart by that.`;
      yield { type: "list-key", path: [...path, index], detail: `has no ${code(mergeKey)}`, fix };
    }
    yield* itemsWithoutKey(item, items, type, [...path, index]);
  }
}

/** The three-way diff cannot merge a list in which an item lacks its key, such as a pull secret with an empty name. */
export function mergeKeyErrors(context: SyncContext, target: Manifest): Obstacle[] {
  const type = context.cluster.typeOf(target);
  if (!type?.builtIn) return [];
  const violationsOf = ({ object }: Manifest): Violation[] => [...itemsWithoutKey(object, type.root, type, [])];
  const violations = violationsOf(target);
  const baseline = context.cluster.facts.baselineOf(target.key)?.manifest;
  // The target branch is taken to work.
  if (!violations.length || (baseline && violationsOf(baseline).length)) return [];
  return violationObstacles(context, target, violations, "client", "compare");
}
