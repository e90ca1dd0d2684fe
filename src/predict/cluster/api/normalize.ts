import { equal, isObject, type Json, type JsonObject, objectAt } from "../../../model/json.ts";
import { canonicalQuantity } from "../../../model/kube/quantity.ts";
import type { Schema } from "../../../model/kube/schema.ts";
import { withAccountAlias, withDefaults } from "./defaults.ts";
import type { Type } from "./type.ts";
import { fieldOf, resolve } from "./type.ts";

/** Go fields that are no pointers, so that their zero value is stored as absent. The schema does not say which. */
const ZERO_IS_ABSENT: ReadonlySet<string> = new Set(
  `hostNetwork hostPID hostIPC readOnly stdin stdinOnce tty paused publishNotReadyAddresses globalDefault
   minReadySeconds initialDelaySeconds hostPort nodePort healthCheckNodePort preserveUnknownFields`.split(/\s+/),
);
/** Go pointers to strings, for which "" is a value. */
const EMPTY_IS_KEPT: ReadonlySet<string> = new Set(["storageClassName", "loadBalancerClass"]);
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

function isAbsent(key: string, value: Json, field: { schema: Schema; name: string }): boolean {
  if (value === "") return !EMPTY_IS_KEPT.has(key) && field.schema.type !== "quantity";
  if (value === false || value === 0) return ZERO_IS_ABSENT.has(key);
  if (Array.isArray(value)) return value.length === 0 && field.schema.type === "array";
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
    if (!(isGo && schema.properties && isAbsent(key, normal, resolve(type, field)))) entries.push([key, normal]);
  };

  // An empty field gets its default just as a missing one does.
  const isEmpty = ([key, item]: [string, Json | undefined]): boolean =>
    item === null || equal(item, []) || (item === "" && !EMPTY_IS_KEPT.has(key));
  let source =
    isGo && schema.properties ? Object.fromEntries(Object.entries(value).filter((entry) => !isEmpty(entry))) : value;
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
    const { apiVersion: _version, kind: _kind, status: _status, ...template } = value;
    return normalizeObject(template, declared, type, options);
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
