import { at, equal, isObject, type Json, type JsonObject, type Path } from "../../../model/json.ts";
import { parseQuantity } from "../../../model/kube/quantity.ts";
import type { Schema } from "../../../model/kube/schema.ts";
import { formatPath } from "../../../model/path.ts";
import { listKeysOf } from "./merge.ts";
import type { Type } from "./type.ts";
import { fieldOf, resolve } from "./type.ts";

export interface Field {
  path: Path;
  value: Json;
  isQuantity: boolean;
}

/** An object's values by field name. Items go by their keys, so a name means the same in each version of the object. */
export function fieldsOf(object: JsonObject, type: Type | undefined): Map<string, Field> {
  const fields = new Map<string, Field>();
  function walk(value: Json | undefined, declared: Schema | undefined, name: string, path: Path): void {
    const schema = type ? resolve(type, declared).schema : {};
    const keys = Array.isArray(value) ? listKeysOf(declared, "server") : undefined;
    if (isObject(value) && Object.keys(value).length) {
      for (const [key, item] of Object.entries(value))
        walk(item, fieldOf(schema, key), `${name}${/^[\w-]+$/.test(key) ? `.${key}` : formatPath([key])}`, [
          ...path,
          key,
        ]);
    } else if (Array.isArray(value) && value.some(isObject)) {
      for (const [index, item] of value.entries()) {
        const label = keys?.length
          ? keys
              .flatMap((key) => at(item, key) ?? [])
              .filter((part) => part !== "TCP")
              .join("/")
          : index;
        walk(item, schema.items, `${name}[${label}]`, [...path, index]);
      }
    } else if (value !== undefined && value !== null)
      fields.set(name.slice(1), { path, value, isQuantity: schema.type === "quantity" });
  }
  walk(object, type?.root, "", []);
  return fields;
}

export function isSameValue(a: Field | undefined, b: Field | undefined): boolean {
  if (!a || !b) return a === b;
  return equal(a.value, b.value) || (a.isQuantity && parseQuantity(a.value) === parseQuantity(b.value));
}

/** Whether `fields` has all that `wanted` sets. An empty map is there if anything is under its name. */
export function holdsAll(fields: Map<string, Field>, wanted: Map<string, Field>): boolean {
  return [...wanted].every(([name, field]) => isSameValue(field, fields.get(name)) || equal(field.value, {}));
}
