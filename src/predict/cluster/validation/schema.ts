import { isObject, type Json, type JsonObject, type Path } from "../../../model/json.ts";
import { parseQuantity } from "../../../model/kube/quantity.ts";
import type { Schema } from "../../../model/kube/schema.ts";
import { code, list } from "../../../model/prose.ts";
import { nearest } from "../../../util/nearest.ts";
import { itemKey, listKeysOf } from "../api/merge.ts";
import type { Type } from "../api/type.ts";
import { fieldOf, resolve } from "../api/type.ts";
import { invalid, type Violation } from "./violation.ts";

const EXPECTED: Readonly<Record<NonNullable<Schema["type"]>, [string, (value: Json) => boolean]>> = {
  object: ["a map", isObject],
  array: ["a list", Array.isArray],
  string: ["a string", (value) => typeof value === "string"],
  integer: ["an integer", Number.isInteger],
  number: ["a number", (value) => typeof value === "number"],
  boolean: ["true or false", (value) => typeof value === "boolean"],
  "int-or-string": ["an integer or a string", (value) => typeof value === "string" || Number.isInteger(value)],
  quantity: ["a quantity such as `512Mi` or `250m`", (value) => parseQuantity(value) !== undefined],
};

function nameOfType(value: Json): string {
  if (Array.isArray(value)) return "a list";
  return isObject(value) ? "a map" : `a ${typeof value}`;
}

function* checkFields(value: JsonObject, schema: Schema, path: Path, type: Type): Generator<Violation> {
  for (const [key, item] of Object.entries(value)) {
    const field = fieldOf(schema, key);
    if (item === undefined || (path.length === 0 && key === "status")) continue;
    if (field) yield* checkValue(item, field, [...path, key], type);
    else if (schema.properties && !schema.keepsUnknown) {
      const suggestion = nearest(key, Object.keys(schema.properties));
      yield { type: "unknown-field", path: [...path, key], detail: "is not a field of this kind", suggestion };
    }
  }
}

function* checkItems(items: Json[], field: Schema, path: Path, type: Type): Generator<Violation> {
  const keys = listKeysOf(field, "server");
  const seen = new Set<string>();
  const { schema } = resolve(type, field.items);
  const needsKey = type.builtIn && keys?.length && keys.every((key) => fieldOf(schema, key)?.default === undefined);
  for (const [index, item] of items.entries()) {
    if (needsKey && isObject(item) && keys.every((key) => item[key] === undefined)) {
      const names = list(keys.map(code));
      const fix = `Give it ${names}, or remove it: server-side apply tells the items of this list apart by that.`;
      yield { type: "list-key", path: [...path, index], detail: `has no ${names}`, fix };
    }
    if (field.items) yield* checkValue(item, field.items, [...path, index], type);
    if (type.builtIn && keys && seen.has(itemKey(item, keys)))
      yield { type: "duplicate", path: [...path, index], detail: "appears twice" };
    if (keys) seen.add(itemKey(item, keys));
  }
}

function* checkValue(value: Json, declared: Schema, path: Path, type: Type): Generator<Violation> {
  const { schema, name } = resolve(type, declared);
  if (value === null || name === "JSONSchemaProps") return;
  const [expected, fits] = schema.type ? EXPECTED[schema.type] : [];
  if (fits && !fits(value)) {
    const isMalformed = schema.type === "quantity" && typeof value === "string";
    yield isMalformed
      ? invalid(path, `must be ${expected}`)
      : { type: "wrong-type", path, detail: `must be ${expected}, not ${nameOfType(value)}` };
    return;
  }
  if (isObject(value)) yield* checkFields(value, schema, path, type);
  else if (Array.isArray(value)) yield* checkItems(value, schema, path, type);
}

/** Decodes a manifest as written, as Argo CD does to compare it. Unknown fields, duplicates and missing keys are refused by server-side apply alone. */
export function checkSchema(object: JsonObject, type: Type): Violation[] {
  return [...checkValue(object, type.root, [], type)];
}
