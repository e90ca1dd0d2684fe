import { at, equal, isObject, type Json, type JsonObject, type Path } from "../../model/json.ts";
import type { LiveObject } from "./cluster.ts";

function selects(selector: string, item: Json | undefined): boolean {
  const wanted: Json = JSON.parse(selector.slice(2));
  if (selector.startsWith("v:")) return equal(wanted, item);
  return isObject(wanted) && Object.entries(wanted).every(([key, value]) => equal(value, at(item, key)));
}

/** Whether a `fieldsV1` tree holds the field, or a list or map that is owned whole. */
function owns(fields: JsonObject, object: Json, path: Path): boolean {
  let node = fields;
  for (const [depth, step] of path.entries()) {
    const keys = Object.keys(node);
    if (depth > 0 && !keys.length) return true;
    const item = at(object, ...path.slice(0, depth + 1));
    const key = typeof step === "string" ? `f:${step}` : keys.find((one) => /^[kv]:/.test(one) && selects(one, item));
    const child = key === undefined ? undefined : at(node, key);
    if (!isObject(child)) return false;
    node = child;
  }
  return true;
}

/** The field managers that set a field of a live object, the latest first. */
export function managersOf({ managedFields = [], stored }: LiveObject, path: Path): string[] {
  return managedFields.filter(({ fields }) => owns(fields, stored.object, path)).map(({ manager }) => manager);
}
