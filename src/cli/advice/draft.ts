import { stringify } from "yaml";
import type { Json, JsonObject } from "../../model/json.ts";
import { isObject } from "../../model/json.ts";
import { uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";

export function unlessEmpty<T extends object>(value: T): T | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}

export function without(map: Record<string, string>, ...keys: string[]): Record<string, string> | undefined {
  return unlessEmpty(Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key))));
}

/** Keys for `.syncplan.yaml`, without those that are unset. */
export function asDraft(keys: object): JsonObject {
  return JSON.parse(JSON.stringify(keys));
}

function mergeValues(under: Json | undefined, over: Json | undefined): Json | undefined {
  if (Array.isArray(under) && Array.isArray(over)) return uniqueBy([...under, ...over], keyOf);
  return isObject(under) && isObject(over) ? { ...under, ...over } : (over ?? under);
}

/** Lists and maps are joined. Any other value is the last one given. */
export function mergeDrafts(drafts: (object | undefined)[]): JsonObject {
  const merged: JsonObject = {};
  for (const [key, value] of drafts.flatMap((draft) => Object.entries(asDraft(draft ?? {}))))
    merged[key] = mergeValues(merged[key], value);
  return merged;
}

export function draftYaml(draft: JsonObject): string {
  return stringify(draft, { aliasDuplicateObjects: false, lineWidth: 0 });
}

/** Empty for an empty draft. */
export function printDraft(draft: JsonObject, how: string): string {
  return unlessEmpty(draft) ? `\nA draft for .syncplan.yaml. ${how}\n\n${draftYaml(draft)}` : "";
}
