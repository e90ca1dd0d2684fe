import type { JsonObject } from "./json.ts";
import { at, equal, isObject, type Json, type Path } from "./json.ts";

/** `spec.containers[main].image`. With the object at hand, list items are called by their names. */
export function formatPath(path: Path, root?: Json): string {
  return path
    .map((step, index) => {
      if (typeof step === "string") return /^[\w-]+$/.test(step) ? `.${step}` : `[${step}]`;
      const name = at(root, ...path.slice(0, index + 1), "name");
      return `[${typeof name === "string" ? name : step}]`;
    })
    .join("")
    .replace(/^\./, "");
}

export function toPointer(path: Path): string {
  return path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((step, index) => step === path[index]);
}

/** The deepest paths at which two values differ. Lists of different lengths differ as a whole. */
export function changedPaths(a: Json | undefined, b: Json | undefined, path: Path = []): Path[] {
  // Most of two versions is the same, and finding that out builds no paths.
  if (equal(a, b)) return [];
  if (isObject(a) && isObject(b)) {
    const keys = [...new Set([...Object.keys(a), ...Object.keys(b)])].sort();
    return keys.flatMap((key) => changedPaths(at(a, key), at(b, key), [...path, key]));
  }
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    return a.flatMap((item, index) => changedPaths(item, b[index], [...path, index]));
  }
  return [path];
}

/** A copy with one value set, or removed when `value` is undefined. What is off the path is shared. */
export function withValue(root: Json | undefined, path: Path, value: Json | undefined): Json | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return value;
  if (value === undefined && at(root, ...path) === undefined) return root;
  const child = withValue(at(root, step), rest, value);
  if (typeof step === "number") {
    if (!Array.isArray(root)) return root;
    return root.toSpliced(step, 1, ...(child === undefined ? [] : [child]));
  }
  const { [step]: _old, ...others } = isObject(root) ? root : {};
  return child === undefined ? others : { ...others, [step]: child };
}

/** Expands each `*` in a dotted pattern to the items or keys that the value has there. */
export function matchPaths(root: Json | undefined, pattern: string): Path[] {
  let paths: Path[] = [[]];
  for (const step of pattern.split(".")) {
    paths = paths.flatMap((path) => {
      if (step !== "*") return [[...path, step]];
      const value = at(root, ...path);
      const keys: Path = Array.isArray(value) ? [...value.keys()] : Object.keys(isObject(value) ? value : {});
      return keys.map((key) => [...path, key]);
    });
  }
  return paths;
}

/** As `withValue`, for a field of an object. */
export function withField(object: JsonObject, path: Path, value: Json | undefined): JsonObject {
  const result = withValue(object, path, value);
  return isObject(result) ? result : object;
}

export function withFieldIfUnset(object: JsonObject, path: Path, value: Json | undefined): JsonObject {
  return at(object, ...path) === undefined ? withField(object, path, value) : object;
}

/** Reads a field as Kubernetes writes it, such as `spec.ports[0].name` or `data[tls.key]`. */
export function parsePath(field: string): Path {
  return [...field.matchAll(/\[([^\]]*)\]|([^.[]+)/g)].map(([, label, key = ""]) =>
    label && /^\d+$/.test(label) ? Number(label) : (label ?? key),
  );
}
