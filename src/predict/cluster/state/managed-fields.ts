import { at, equal, isObject, type Json, type JsonObject, type Path } from "../../../model/json.ts";
import type { LiveObject } from "./cluster.ts";

function selects(selector: string, item: Json | undefined): boolean {
  const wanted: Json = JSON.parse(selector.slice(2));
  if (selector.startsWith("v:")) return equal(wanted, item);
  return isObject(wanted) && Object.entries(wanted).every(([key, value]) => equal(value, at(item, key)));
}

/** How much of the path a `fieldsV1` tree holds: all, or the part up to a list or map that it may own whole. */
function depthOwned(fields: JsonObject, object: Json, path: Path): number {
  let node = fields;
  for (const [depth, step] of path.entries()) {
    const keys = Object.keys(node);
    if (!keys.length) return depth;
    const item = at(object, ...path.slice(0, depth + 1));
    const key = typeof step === "string" ? `f:${step}` : keys.find((one) => /^[kv]:/.test(one) && selects(one, item));
    const child = key === undefined ? undefined : at(node, key);
    if (!isObject(child)) return 0;
    node = child;
  }
  return path.length;
}

/** The field managers that set a field of a live object, the latest first. */
export function managersOf({ managedFields = [], stored }: LiveObject, path: Path): string[] {
  const depths = managedFields.map(({ fields }) => depthOwned(fields, stored.object, path));
  // A manager left with an empty map seems to own all of it. So the manager whose entry goes deepest wins.
  const deepest = Math.max(1, ...depths);
  return managedFields.filter((_, index) => depths[index] === deepest).map(({ manager }) => manager);
}
