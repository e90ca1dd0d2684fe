import { at, isObject, type Json, listAt, numberAt, objectAt, stringAt } from "../json.ts";

/** What we need of an OpenAPI schema, for built-in kinds and custom resources alike. */
export interface Schema {
  /** Absent where anything goes. */
  type?: "object" | "array" | "string" | "integer" | "number" | "boolean" | "int-or-string" | "quantity";
  ref?: string;
  format?: string;
  properties?: Record<string, Schema>;
  values?: Schema;
  items?: Schema;
  required?: string[];
  enum?: Json[];
  default?: Json;
  pattern?: string;
  minimum?: number;
  maximum?: number;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  keepsUnknown?: true;
  nullable?: true;
  /** A pointer in a built-in kind's Go type, for which "", 0 and false are values. */
  pointer?: true;
  /** How client-side apply merges a list: by this key, or as a set with "". */
  mergeKey?: string;
  /** How server-side apply merges a list: by these keys, or as a set with none. */
  listKeys?: string[];
  /** Client-side apply drops the keys that a changed manifest does not name. */
  retainKeys?: true;
  atomic?: true;
  /** The CEL rules of `x-kubernetes-validations`. */
  rules?: string[];
}

const TYPES = ["object", "array", "string", "integer", "number", "boolean"] as const;
const BOUNDS = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"] as const;

const strings = (values: Json[]): string[] => values.filter((value) => typeof value === "string");

export function readSchema(raw: Json | undefined): Schema {
  const schema: Schema = {};
  const ref = (stringAt(raw, "$ref") ?? stringAt(raw, "allOf", 0, "$ref"))?.split("/").at(-1);
  const type = TYPES.find((known) => known === at(raw, "type"));
  if (ref?.endsWith(".resource.Quantity")) schema.type = "quantity";
  else if (ref?.endsWith(".IntOrString") || at(raw, "x-kubernetes-int-or-string")) schema.type = "int-or-string";
  else if (ref) schema.ref = ref;
  else if (type) schema.type = type;

  if (isObject(at(raw, "properties"))) {
    const entries = Object.entries(objectAt(raw, "properties"));
    schema.properties = Object.fromEntries(entries.map(([name, property]) => [name, readSchema(property)]));
  }
  if (at(raw, "additionalProperties")) schema.values = readSchema(at(raw, "additionalProperties"));
  if (at(raw, "items")) schema.items = readSchema(at(raw, "items"));
  if (at(raw, "required")) schema.required = strings(listAt(raw, "required"));
  if (at(raw, "enum")) schema.enum = listAt(raw, "enum");
  if (at(raw, "default") !== undefined) schema.default = at(raw, "default");
  if (at(raw, "format")) schema.format = stringAt(raw, "format");
  if (at(raw, "pattern")) schema.pattern = stringAt(raw, "pattern");
  for (const bound of BOUNDS) if (at(raw, bound) !== undefined) schema[bound] = numberAt(raw, bound);
  if (at(raw, "nullable")) schema.nullable = true;
  if (at(raw, "x-kubernetes-preserve-unknown-fields") || at(raw, "x-kubernetes-embedded-resource")) {
    schema.keepsUnknown = true;
  }

  const strategy = stringAt(raw, "x-kubernetes-patch-strategy") ?? "";
  if (strategy.includes("merge")) schema.mergeKey = stringAt(raw, "x-kubernetes-patch-merge-key") ?? "";
  if (strategy.includes("retainKeys")) schema.retainKeys = true;
  if (["map", "set"].includes(stringAt(raw, "x-kubernetes-list-type") ?? "")) {
    schema.listKeys = strings(listAt(raw, "x-kubernetes-list-map-keys"));
  }
  if (at(raw, "x-kubernetes-map-type") === "atomic") schema.atomic = true;
  const rules = listAt(raw, "x-kubernetes-validations").flatMap((rule) => stringAt(rule, "rule") ?? []);
  if (rules.length) schema.rules = rules;
  return schema;
}
