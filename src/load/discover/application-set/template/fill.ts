import { Refused } from "../../../../io/errors.ts";
import type { ApplicationSet } from "../../../../model/argocd/application-set.ts";
import { isObject, type Json, type JsonObject } from "../../../../model/json.ts";
import type { GoTemplates } from "./go.ts";

export interface TemplateValue {
  value: JsonObject;
  params: JsonObject;
}

function mapStrings(value: Json | undefined, change: (text: string) => string): Json {
  if (typeof value === "string") return value.includes("{{") ? change(value) : value;
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (!isObject(value)) return value ?? null;
  const changed: JsonObject = {};
  for (const key in value) changed[key.includes("{{") ? change(key) : key] = mapStrings(value[key], change);
  return { ...changed };
}

/** The older template language: a name in braces. One that is not a string parameter stays as it is. */
function substitute(template: string, params: JsonObject): string {
  if (/\{\{.*\}\}/.test(template) && template.lastIndexOf("{{") > template.lastIndexOf("}}")) {
    throw new Refused("invalid template: cannot find end tag");
  }
  return template.replace(/\{\{(.*?)\}\}/gs, (tag, name) => {
    const value = params[name.trim()];
    return typeof value === "string" ? value : tag;
  });
}

/** Fills in every string and key of each value, in the set's template language. */
export async function fill(
  values: TemplateValue[],
  { spec }: ApplicationSet,
  goTemplates: GoTemplates,
): Promise<JsonObject[]> {
  const filled = (value: JsonObject, change: (text: string) => string): JsonObject =>
    mapStrings(value, change) as JsonObject;
  if (!spec.goTemplate) return values.map(({ value, params }) => filled(value, (text) => substitute(text, params)));
  const found = new Map<JsonObject, string[]>();
  const rows = values.map(({ value, params }) => {
    if (!found.has(value)) {
      const templates = new Set<string>();
      mapStrings(value, (text) => {
        templates.add(text);
        return text;
      });
      found.set(value, [...templates]);
    }
    return { params, templates: found.get(value) ?? [] };
  });
  const results = await goTemplates.evaluate(rows, spec.goTemplateOptions);
  return values.map(({ value }, row) =>
    filled(value, (text) => results[row]?.[found.get(value)?.indexOf(text) ?? -1] ?? ""),
  );
}
