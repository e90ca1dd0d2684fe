import type { Json, JsonObject, Path } from "../../../model/json.ts";
import { at, isObject } from "../../../model/json.ts";
import { withValue } from "../../../model/path.ts";

/** Stands for a value that the cluster chose and Git does not hold. */
export const ASSIGNED = "assigned-by-the-cluster";

/** A copy with one field set, or removed when `value` is undefined. */
export function withField(object: JsonObject, path: Path, value: Json | undefined): JsonObject {
  const result = withValue(object, path, value);
  return isObject(result) ? result : object;
}

export function withFieldIfUnset(object: JsonObject, path: Path, value: Json | undefined): JsonObject {
  return at(object, ...path) === undefined ? withField(object, path, value) : object;
}
