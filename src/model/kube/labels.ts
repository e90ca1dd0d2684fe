import type { Json } from "../json.ts";
import { objectAt } from "../json.ts";

export function labelsOf(object: Json | undefined): Record<string, string> {
  return Object.fromEntries(
    Object.entries(objectAt(object, "metadata", "labels")).map(([key, value]) => [key, String(value ?? "")]),
  );
}
