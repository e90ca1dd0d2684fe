import {
  at,
  equal,
  isObject,
  type Json,
  type JsonObject,
  listAt,
  objectAt,
  type Path,
  stringAt,
} from "../../../model/json.ts";
import { ASSIGNED } from "../../../model/kube/admission.ts";
import type { Schema } from "../../../model/kube/schema.ts";
import { changedPaths, matchPaths, startsWith } from "../../../model/path.ts";
import { itemKey } from "../api/merge.ts";
import { fieldOf } from "../api/type.ts";
import type { Violation } from "./violation.ts";

/** Fields that never change, or a part of the object in which all is fixed but some fields. */
export type ImmutableField = string | { within: string; except: string[] };

export function* checkImmutable(rule: ImmutableField, live: JsonObject, next: JsonObject): Generator<Violation> {
  const { within, except } = typeof rule === "string" ? { within: rule, except: [] } : rule;
  const root = within.split(".");
  const free = except.flatMap((pattern) => matchPaths(next, `${within}.${pattern}`));
  const paths = changedPaths(at(live, ...root), at(next, ...root), root).filter(
    (path) => !free.some((prefix) => startsWith(path, prefix)),
  );
  // A value that the cluster chose is unknown to us, and the manifest may be giving that very value.
  const mayBeEqual = (path: Path): boolean =>
    at(live, ...path) === ASSIGNED && ![undefined, "None", ""].includes(stringAt(next, ...path));
  const path = paths.find((one) => !mayBeEqual(one)) ?? paths[0];
  if (path)
    yield {
      type: "immutable",
      path: typeof rule === "string" ? root : path,
      detail: "is immutable",
      likely: mayBeEqual(path),
    };
}

const UNCHANGED = /^\(?(?:self((?:\.\w+)*)==oldSelf\1|oldSelf((?:\.\w+)*)==self\2)\)?$/;

/** Of a CRD's CEL rules we evaluate the idiom for immutability, `self == oldSelf`. */
export function* checkTransitions(
  live: Json | undefined,
  next: Json | undefined,
  schema: Schema | undefined,
  path: Path,
): Generator<Violation> {
  if (!schema || live === undefined || next === undefined || equal(live, next)) return;
  for (const rule of schema.rules ?? []) {
    const match = UNCHANGED.exec(rule.replace(/\s/g, ""));
    const field = (match?.[1] ?? match?.[2] ?? "").split(".").filter(Boolean);
    if (match && !equal(at(live, ...field), at(next, ...field)))
      yield { type: "immutable", path: [...path, ...field], detail: "is immutable, as its CRD says" };
  }
  if (isObject(next)) {
    for (const key of Object.keys(objectAt(next)))
      yield* checkTransitions(at(live, key), next[key], fieldOf(schema, key), [...path, key]);
  }
  const keys = schema.listKeys;
  if (!Array.isArray(next) || !keys?.length) return;
  for (const [index, item] of next.entries()) {
    const old = listAt(live).find((one) => itemKey(one, keys) === itemKey(item, keys));
    yield* checkTransitions(old, item, schema.items, [...path, index]);
  }
}
