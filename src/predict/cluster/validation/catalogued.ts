import { RE2JS } from "re2js";
import type { Json, JsonObject, Path } from "../../../model/json.ts";
import { at, equal, isObject } from "../../../model/json.ts";
import type { Schema } from "../../../model/kube/schema.ts";
import { readSchema } from "../../../model/kube/schema.ts";
import { startsWith } from "../../../model/path.ts";
import { code, list } from "../../../model/prose.ts";
import { keyOf } from "../../../util/hash.ts";
import { nearest } from "../../../util/nearest.ts";
import { fieldOf } from "../api/type.ts";
import { checkSchema } from "./schema.ts";
import type { Violation } from "./violation.ts";
import { invalid } from "./violation.ts";

/**
 * The most letters by which a typo may differ. A field that differs more may exist in another release of the operator.
 */
const MOST_SLIP = 2;

function matches(pattern: string, text: string): boolean {
  try {
    return RE2JS.compile(pattern).matcher(text).find();
  } catch {
    return true;
  }
}

function sizeFault(size: number, least: number | undefined, most: number | undefined, unit = ""): string | undefined {
  if (least !== undefined && size < least) return `must be at least ${least}${unit}`;
  return most !== undefined && size > most ? `must be at most ${most}${unit}` : undefined;
}

/** It quotes the schema, and never the value. */
function valueFault(value: Json, schema: Schema): string | undefined {
  if (schema.enum && !schema.enum.some((one) => equal(one, value)))
    return `must be one of ${list(
      schema.enum.map((one) => code(String(one) || '""')),
      8,
    )}`;
  if (typeof value === "number") return sizeFault(value, schema.minimum, schema.maximum);
  if (Array.isArray(value)) return sizeFault(value.length, schema.minItems, schema.maxItems, " items long");
  if (typeof value !== "string") return undefined;
  if (schema.pattern && !matches(schema.pattern, value)) return `must match ${code(schema.pattern)}`;
  return sizeFault([...value].length, schema.minLength, schema.maxLength, " characters long");
}

function* checkBounds(value: Json | undefined, schema: Schema | undefined, path: Path): Generator<Violation> {
  if (value === undefined || value === null || !schema) return;
  const fault = valueFault(value, schema);
  if (fault) yield invalid(path, fault);
  if (Array.isArray(value))
    for (const [index, item] of value.entries()) yield* checkBounds(item, schema.items, [...path, index]);
  if (!isObject(value)) return;
  for (const key of schema.required ?? [])
    if ((value[key] ?? fieldOf(schema, key)?.default) === undefined) yield invalid([...path, key], "is missing");
  for (const [key, item] of Object.entries(value)) yield* checkBounds(item, fieldOf(schema, key), [...path, key]);
}

function violationsOf(object: JsonObject, root: Schema): Violation[] {
  const { status: _status, ...body } = object;
  const typed = checkSchema(body, { root, builtIn: false, definitions: {} }).filter(({ type, path, suggestion }) => {
    if (type !== "unknown-field") return true;
    const key = String(path.at(-1));
    const isSlip = suggestion && nearest(key, [suggestion], key.length > 4 ? MOST_SLIP : 1);
    return isSlip && at(body, ...path.slice(0, -1), suggestion) === undefined;
  });
  // One message for each field: a misspelt one would also be missing, and a wrong type would also break its bounds.
  const told = typed.map(({ path, suggestion }) => (suggestion ? [...path.slice(0, -1), suggestion] : path));
  const others = [...checkBounds(body, root, [])].filter(({ path }) => !told.some((one) => startsWith(path, one)));
  return [...typed, ...others];
}

/** What a catalogue's JSON Schema has against a custom resource, and did not have against its earlier form. */
export function newViolations(now: JsonObject, old: JsonObject | undefined, jsonSchema: JsonObject): Violation[] {
  const read = readSchema(jsonSchema);
  const root: Schema = {
    ...read,
    properties: read.properties && { ...read.properties, apiVersion: {}, kind: {}, metadata: {} },
    required: read.required?.filter((key) => key !== "status"),
  };
  // Compare violations without list positions, as an item may move. One that the old object had too is not new.
  const identity = (object: JsonObject, { type, path, detail }: Violation): string =>
    keyOf(
      path.filter((step) => typeof step === "string"),
      detail,
      type === "invalid" ? at(object, ...path) : "",
    );
  const known = new Set(old && violationsOf(old, root).map((violation) => identity(old, violation)));
  return violationsOf(now, root).filter((violation) => !known.has(identity(now, violation)));
}
