import { at, equal, type Json, listAt, objectAt, stringAt } from "../../model/json.ts";
import type { CrdUpgrade } from "../../model/upgrade.ts";
import { unique } from "../../util/group.ts";
import { CRD } from "../cluster/api/kind-names.ts";
import type { Change } from "./changes.ts";

interface FieldChange {
  path: string;
  change: "added" | "removed" | "restricted";
}

const LOWER_BOUNDS = ["minimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS = ["maximum", "maxLength", "maxItems", "maxProperties"];

function without<T>(items: T[], others: T[]): T[] {
  return items.filter((item) => !others.includes(item));
}

/** Whether the new schema may refuse a value of this one field that the old one took. */
function isStricter(old: Json, now: Json): boolean {
  const rules = (schema: Json): unknown[] => listAt(schema, "x-kubernetes-validations").map((one) => at(one, "rule"));
  const isNew = (keyword: string): boolean =>
    at(now, keyword) !== undefined && !equal(at(old, keyword), at(now, keyword));
  const bound = (schema: Json, keyword: string, none: number): number => Number(at(schema, keyword) ?? none);
  return (
    ["type", "pattern", "format"].some(isNew) ||
    (isNew("enum") && (!at(old, "enum") || without(listAt(old, "enum"), listAt(now, "enum")).length > 0)) ||
    LOWER_BOUNDS.some(
      (keyword) => bound(now, keyword, Number.NEGATIVE_INFINITY) > bound(old, keyword, Number.NEGATIVE_INFINITY),
    ) ||
    UPPER_BOUNDS.some(
      (keyword) => bound(now, keyword, Number.POSITIVE_INFINITY) < bound(old, keyword, Number.POSITIVE_INFINITY),
    ) ||
    without(rules(now), rules(old)).length > 0
  );
}

/** A field that is added or removed stands for all that is under it. */
function* fieldChanges(old: Json | undefined, now: Json | undefined, path: string): Iterable<FieldChange> {
  if (!old || !now) {
    if (old || now) yield { path, change: now ? "added" : "removed" };
    return;
  }
  const child = (name: Json): string => (path ? `${path}.${name}` : String(name));
  if (isStricter(old, now)) yield { path: path || ".", change: "restricted" };
  for (const name of without(listAt(now, "required"), listAt(old, "required")))
    yield { path: child(name), change: "restricted" };
  for (const name of Object.keys({ ...objectAt(old, "properties"), ...objectAt(now, "properties") }))
    yield* fieldChanges(at(old, "properties", name), at(now, "properties", name), child(name));
  yield* fieldChanges(at(old, "items"), at(now, "items"), `${path}[]`);
  yield* fieldChanges(at(old, "additionalProperties"), at(now, "additionalProperties"), child("*"));
}

function versionsWith(flag: "served" | "storage", crd: Json | undefined): Map<string, Json | undefined> {
  return new Map(
    listAt(crd, "spec", "versions")
      .filter((version) => at(version, flag))
      .map((version) => [stringAt(version, "name") ?? "", at(version, "schema", "openAPIV3Schema")]),
  );
}

function meaningOf({ manifest, before, after }: Change): CrdUpgrade | undefined {
  const old = versionsWith("served", before?.object);
  const now = versionsWith("served", after?.object);
  const fields = [...now].flatMap(([name, schema]) =>
    old.has(name) ? [...fieldChanges(old.get(name), schema, "")] : [],
  );
  const paths = (wanted: FieldChange["change"]): string[] =>
    unique(fields.filter(({ change }) => change === wanted).map(({ path }) => path));
  const [oldStorage] = versionsWith("storage", before?.object).keys();
  const [storage] = versionsWith("storage", after?.object).keys();
  const versionsAdded = without([...now.keys()], [...old.keys()]);
  const versionsRemoved = without([...old.keys()], [...now.keys()]);
  if (!fields.length && !versionsAdded.length && !versionsRemoved.length && oldStorage === storage) return undefined;
  return {
    name: manifest.ref.name,
    change: !before ? "added" : after ? "changed" : "removed",
    versionsAdded,
    versionsRemoved,
    storageVersion: before && oldStorage !== storage ? storage : undefined,
    fieldsAdded: paths("added"),
    fieldsRemoved: paths("removed"),
    fieldsRestricted: paths("restricted"),
  };
}

/** What the changed CRDs mean for the objects of their kinds. */
export function crdChanges(changes: Change[]): CrdUpgrade[] {
  return changes.filter(({ manifest }) => manifest.is(CRD)).flatMap((change) => meaningOf(change) ?? []);
}
