import { isObject, type Json, type JsonObject } from "../json.ts";

/** Makes a name fit for Kubernetes, as `SanitizeName` in Argo CD's `applicationset/utils` does. */
export function normalize(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^-a-z0-9.]/gu, "-")
    .slice(0, 253)
    .replace(/^[-.]+|[-.]+$/g, "");
}

/** Go's `%v`, for a value that came from JSON. */
export function goText(value: Json | undefined): string {
  if (typeof value !== "number") return value === null || value === undefined ? "<nil>" : String(value);
  const size = Math.abs(value);
  return size >= 1e6 || (size > 0 && size < 1e-4)
    ? value.toExponential().replace(/([+-])(\d)$/, "$10$2")
    : String(value);
}

/** `{a: {b: 1}}` → `{"a.b": "1"}`, as the older template language names parameters. */
export function flatten(value: JsonObject): Record<string, string> {
  const entries = (item: Json | undefined, key: string): [string, string][] =>
    typeof item === "object" && item
      ? Object.entries(item).flatMap(([name, inner]) => entries(inner, key ? `${key}.${name}` : name))
      : [[key, goText(item)]];
  return Object.fromEntries(entries(value, ""));
}

/** Maps merge; anything else in `top` replaces what is under it. */
export function overlay(bottom: JsonObject, top: JsonObject): JsonObject {
  const merged = Object.entries(top).map(([key, value]) => {
    const under = bottom[key];
    return [key, isObject(under) && isObject(value) ? overlay(under, value) : value];
  });
  return { ...bottom, ...Object.fromEntries(merged) };
}
