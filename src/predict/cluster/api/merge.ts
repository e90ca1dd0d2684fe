import { at, equal, isObject, type Json, type JsonObject } from "../../../model/json.ts";
import type { Schema } from "../../../model/kube/schema.ts";
import type { Type } from "./type.ts";
import { fieldOf, resolve } from "./type.ts";

/** `client` is kubectl's three-way patch; `server` is server-side apply with conflicts forced. */
export type ApplySide = "client" | "server";

/** How kubectl writes: by applying, on either side, or by `create` and `replace`. */
export type Method = ApplySide | "replace";

interface Merge {
  type: Type | undefined;
  side: ApplySide;
}

/** The fields that identify a list's items, none for a set, or undefined for a list that is replaced whole. */
export function listKeysOf(field: Schema | undefined, side: ApplySide): string[] | undefined {
  const client = field?.mergeKey === undefined ? undefined : [field.mergeKey].filter(Boolean);
  return side === "client" ? client : (field?.listKeys ?? client);
}

export function itemKey(item: Json, keys: string[]): string {
  const part = (key: string): Json => at(item, key) ?? (key === "protocol" ? "TCP" : null);
  return JSON.stringify(keys.length ? keys.map(part) : item);
}

function mergeList(previous: Json[], desired: Json[], live: Json[], field: Schema | undefined, how: Merge): Json[] {
  const keys = listKeysOf(field, how.side);
  if (!keys) return desired;
  const index = (items: Json[]): Map<string, Json> => new Map(items.map((item) => [itemKey(item, keys), item]));
  const before = index(previous);
  const wanted = index(desired);
  const current = index(live);
  if (wanted.size < desired.length || current.size < live.length) {
    // A patch cannot add a second item under a key that the live list has already.
    const twins = (items: Json[], item: Json): Json[] =>
      items.filter((other) => itemKey(other, keys) === itemKey(item, keys));
    const isAdded = (item: Json): boolean =>
      twins(live, item).length > 0 && twins(desired, item).indexOf(item) >= twins(live, item).length;
    return how.side === "client" ? desired.filter((item) => !isAdded(item)) : desired;
  }
  const items = { ...field?.items, retainKeys: field?.retainKeys };
  return [
    ...[...wanted].map(([key, item]) => mergeValue(before.get(key), item, current.get(key), items, how)),
    ...[...current].filter(([key]) => !before.has(key) && !wanted.has(key)).map(([, item]) => item),
  ];
}

/** What is left of a field that the manifest drops. Server-side apply keeps the entries that other managers own. */
function release(previous: Json, live: Json | undefined, field: Schema | undefined, how: Merge): Json | undefined {
  if (how.side === "client" || live === undefined || typeof previous !== "object" || previous === null)
    return undefined;
  const empty = Array.isArray(previous) ? [] : {};
  const rest = mergeValue(previous, empty, live, field, how);
  return equal(rest, empty) || !isFreeForm(field, how) ? undefined : rest;
}

/**
 * Whether a field is a map or a list, which can hold other managers' entries. A struct holds only ours and defaults.
 */
function isFreeForm(field: Schema | undefined, { type }: Merge): boolean {
  return !type || resolve(type, field).schema.properties === undefined;
}

function mergeObject(
  previous: JsonObject,
  desired: JsonObject,
  live: JsonObject,
  field: Schema | undefined,
  how: Merge,
): JsonObject {
  const schema = how.type ? resolve(how.type, field).schema : {};
  if (how.side === "server" && (schema.atomic || field?.atomic)) return desired;
  const merged = new Map(Object.entries(live));
  for (const [key, old] of Object.entries(previous)) {
    if (old !== undefined && at(desired, key) === undefined)
      merged.set(key, release(old, at(live, key), fieldOf(schema, key), how));
  }
  for (const [key, value] of Object.entries(desired)) {
    if (value === undefined) continue;
    merged.set(
      key,
      value === null && how.side === "client"
        ? undefined
        : mergeValue(at(previous, key), value, at(live, key), fieldOf(schema, key), how),
    );
  }
  const result = Object.fromEntries([...merged].filter(([, value]) => value !== undefined));
  if (how.side === "server" || !field?.retainKeys || equal(result, live)) return result;
  return Object.fromEntries(Object.entries(result).filter(([key]) => Object.hasOwn(desired, key)));
}

function mergeValue(
  previous: Json | undefined,
  desired: Json,
  live: Json | undefined,
  field: Schema | undefined,
  how: Merge,
): Json {
  if (isObject(desired) && isObject(live))
    return mergeObject(isObject(previous) ? previous : {}, desired, live, field, how);
  if (Array.isArray(desired) && Array.isArray(live))
    return mergeList(Array.isArray(previous) ? previous : [], desired, live, field, how);
  return desired;
}

/** The live object after an apply: what `previous` set and `desired` lacks goes, and the rest of `live` stays. */
export function merge(
  previous: JsonObject,
  desired: JsonObject,
  live: JsonObject,
  type: Type | undefined,
  side: ApplySide,
): JsonObject {
  return mergeObject(previous, desired, live, type?.root, { type, side });
}
