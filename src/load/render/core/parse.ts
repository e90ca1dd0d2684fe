import type { z } from "zod";
import { Refused } from "../../../io/errors.ts";
import { isObject, type Json } from "../../../model/json.ts";
import type { Location } from "../../../model/location.ts";

/** In these, a null means something: it deletes a default. */
const FREE_FORM = new Set(["valuesObject", "elements"]);

/** The API server drops a null field. */
function withoutNulls(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item) ?? null);
  if (!isObject(value)) return value;
  const kept: Record<string, Json | undefined> = {};
  for (const [key, item] of Object.entries(value)) {
    if (item !== null && key !== "__proto__") kept[key] = FREE_FORM.has(key) ? item : withoutNulls(item);
  }
  return kept;
}

/** Reads one of Argo CD's objects. Throws `Refused`, naming the field but not its value. */
export function parseObject<T>(schema: z.ZodType<T>, value: Json | undefined, what: string, location?: Location): T {
  const parsed = schema.safeParse(withoutNulls(value));
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, 3)
    .map(({ path, message }) => `${path.join(".")}: ${message.replace("Invalid input: ", "")}`);
  throw new Refused(`${what} is invalid: ${faults.join("; ")}`, location);
}
