import { at, type JsonObject, type Path } from "../json.ts";
import { withField } from "../path.ts";
import { parseYamlExactly } from "./yaml.ts";

const LONG_NUMBER = /(?<![\w"'.])\d{16,19}(?![\w"'.])/;
/** Rounded as a JavaScript number, the largest 64-bit integer no longer fits in 64 bits. This does, and is exact. */
const LARGEST = 9e18;

function pathsIn(value: unknown, path: Path): Path[] {
  if (typeof value === "bigint") return [path];
  if (Array.isArray(value)) return value.flatMap((item, index) => pathsIn(item, [...path, index]));
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => pathsIn(item, [...path, key]));
}

/** Where a document has integers that `parseYaml` gives as strings, because they are too large for a number. */
export function largeIntegerPaths(text: string): Path[] {
  return LONG_NUMBER.test(text) ? pathsIn(parseYamlExactly(text), []) : [];
}

/** Makes those numbers again, for whatever checks types. Their last digits are lost. */
export function withLargeIntegers(object: JsonObject, paths: readonly Path[]): JsonObject {
  return paths.reduce((result, path) => {
    const digits = at(result, ...path);
    if (typeof digits !== "string" || !/^-?\d{16,}$/.test(digits)) return result;
    return withField(result, path, Math.max(-LARGEST, Math.min(LARGEST, Number(digits))));
  }, object);
}
