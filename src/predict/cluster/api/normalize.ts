import { equal, isObject, type Json, type JsonObject, objectAt } from "../../../model/json.ts";
import { canonicalQuantity } from "../../../model/kube/quantity.ts";
import type { Schema } from "../../../model/kube/schema.ts";
import { withAccountAlias, withDefaults } from "./defaults.ts";
import type { Type } from "./type.ts";
import { fieldOf, resolve } from "./type.ts";

/** Structs that are always there, so that an empty one says nothing. */
const EMPTY_IS_ABSENT: ReadonlySet<string> = new Set([
  "ObjectMeta",
  "ResourceRequirements",
  "VolumeResourceRequirements",
]);
const SET_BY_THE_SERVER = ["creationTimestamp", "generation", "managedFields", "resourceVersion", "selfLink", "uid"];

export interface NormalizeOptions {
  /** As Argo CD's diff sees it, which keeps the unknown fields that the API server drops. */
  keepUnknown?: boolean;
  withoutDefaults?: boolean;
}

/** Go cannot tell such a value from a missing one. A value of the wrong type stays, so that the API server refuses it. */
function isZero(value: Json | undefined, { type, pointer, default: fallback }: Schema = {}): boolean {
  if (value === null) return true;
  if (pointer) return false;
  if (value === "") return type === "string" || type === "int-or-string";
  // Where the schema has a default, 0 and false are real values, and do not mean "unset".
  if (value === 0) return (type === "integer" || type === "int-or-string") && fallback === undefined;
  if (value === false) return type === "boolean" && fallback === undefined;
  return type === "array" && equal(value, []);
}

function isEmptyObject(value: Json, field: { schema: Schema; name: string }): boolean {
  return equal(value, {}) && (field.schema.values !== undefined || EMPTY_IS_ABSENT.has(field.name));
}

function normalizeObject(value: JsonObject, declared: Schema, type: Type, options: NormalizeOptions): JsonObject {
  const { schema, name } = resolve(type, declared);
  const isGo = type.builtIn || name === "ObjectMeta";
  const entries: [string, Json][] = [];
  const add = (key: string, item: Json | undefined): void => {
    const field = fieldOf(schema, key);
    // Go reads a null in a map of strings as "".
    if (item === null && isGo && !schema.properties && field?.type === "string") entries.push([key, ""]);
    if (item === undefined || (item === null && !field?.nullable)) return;
    if (!field) {
      if (options.keepUnknown || schema.keepsUnknown || !schema.properties) entries.push([key, item]);
      return;
    }
    const normal = normalizeValue(item, field, type, options);
    if (!(isGo && schema.properties && isEmptyObject(normal, resolve(type, field)))) entries.push([key, normal]);
  };

  // An empty field gets its default just as a missing one does.
  const isSet = ([key, item]: [string, Json | undefined]): boolean => !isZero(item, fieldOf(schema, key));
  let source = isGo && schema.properties ? Object.fromEntries(Object.entries(value).filter(isSet)) : value;
  if (isGo && !options.withoutDefaults) source = withDefaults(name, source);
  if (name === "PodSpec" && !options.keepUnknown) source = withAccountAlias(source);
  for (const [key, item] of Object.entries(source)) add(key, item);
  if (!isGo && !options.withoutDefaults) {
    for (const [key, field] of Object.entries(schema.properties ?? {})) if (value[key] == null) add(key, field.default);
  }
  return Object.fromEntries(entries);
}

function normalizeValue(value: Json, declared: Schema, type: Type, options: NormalizeOptions): Json {
  const { schema, name } = resolve(type, declared);
  // A CRD's own schema is stored as given, and can run to megabytes.
  if (name === "JSONSchemaProps") return value;
  if (schema.type === "quantity") return canonicalQuantity(value) ?? value;
  if (isObject(value) && name === "PersistentVolumeClaim") {
    // A StatefulSet's claim template is stored with a kind and a status, which a manifest may give or not.
    const { apiVersion: _version, kind: _kind, status, ...template } = value;
    const isDefault = (objectAt(status).phase ?? "Pending") === "Pending";
    return normalizeObject(isDefault ? template : { ...template, status }, declared, type, options);
  }
  if (isObject(value)) return normalizeObject(value, declared, type, options);
  const { items } = schema;
  return Array.isArray(value) && items ? value.map((item) => normalizeValue(item, items, type, options)) : value;
}

/** `stringData` is only a way to write `data`. */
export function foldStringData(object: JsonObject): JsonObject {
  if (object.kind !== "Secret" || object.apiVersion !== "v1" || !isObject(object.stringData)) return object;
  const { stringData, ...rest } = object;
  const encoded = Object.entries(stringData).map(([key, text]) => [
    key,
    typeof text === "string" || text === null ? Buffer.from(text ?? "").toString("base64") : text,
  ]);
  return { ...rest, data: { ...objectAt(object, "data"), ...Object.fromEntries(encoded) } };
}

/** The object as the API server would store it, without status or the server's own metadata. */
export function normalize(object: JsonObject, type: Type | undefined, options: NormalizeOptions = {}): JsonObject {
  const { status: _status, ...body } = foldStringData(object);
  const metadata = Object.entries(objectAt(body, "metadata")).filter(
    ([key, value]) => key !== "namespace" && !SET_BY_THE_SERVER.includes(key) && value !== null && !equal(value, {}),
  );
  const bare = { ...body, metadata: Object.fromEntries(metadata) };
  return type ? normalizeObject(bare, type.root, type, options) : bare;
}
