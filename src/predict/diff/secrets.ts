import { at, equal, isObject, type Json, type JsonObject, objectAt } from "../../model/json.ts";
import { LAST_APPLIED } from "../../model/kube/annotations.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { foldStringData } from "../cluster/api/normalize.ts";

export const HIDDEN = "(hidden)";

function hideValues(values: Json, other: Json | undefined, word: string): Json {
  if (!isObject(values)) return HIDDEN;
  const label = (key: string): string =>
    at(other, key) === undefined || equal(values[key], at(other, key)) ? HIDDEN : `(hidden, ${word})`;
  return Object.fromEntries(Object.keys(values).map((key) => [key, label(key)]));
}

/** Leaves key names only, in a Secret and in one that another object embeds. `other` tells which values changed. */
export function maskSecrets(value: Json, other: Json | undefined, word: "old" | "new"): Json {
  if (Array.isArray(value)) return value.map((item, index) => maskSecrets(item, at(other, index), word));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item = null]): [string, Json] => {
    // A misspelt `stringData` holds the values all the same.
    const holdsValues =
      value.kind === "Secret" &&
      "metadata" in value &&
      !["apiVersion", "kind", "metadata", "type", "immutable"].includes(key);
    if (key === LAST_APPLIED) return [key, HIDDEN];
    return [key, holdsValues ? hideValues(item, at(other, key), word) : maskSecrets(item, at(other, key), word)];
  });
  return Object.fromEntries(entries);
}

/** Secrets also hold addresses and names, which other manifests repeat and a reviewer must see. */
const PLAIN_KEY = /(^|[-_.])(url|host(name)?|server|port|user(name)?|name(space)?s?|type|project|database)$/i;

function valuesOf(secret: JsonObject): string[] {
  return Object.entries(objectAt(foldStringData(secret), "data")).flatMap(([key, encoded]) => {
    const text = Buffer.from(String(encoded), "base64").toString().trim();
    const isPlain = PLAIN_KEY.test(key) && !text.includes("@");
    return text.length < 6 || isPlain
      ? []
      : [
          text,
          String(encoded),
          ...text
            .split("\n")
            .map((line) => line.trim())
            .filter((line) => line.length >= 24),
        ];
  });
}

/** A value that ends up in a Secret also passes through other places, such as an Application's Helm values. */
export function scrubberFor(manifests: Manifest[]): (text: string) => string {
  const secrets = manifests.filter((manifest) => manifest.is("/Secret"));
  const values = [...new Set(secrets.flatMap(({ object }) => valuesOf(object)))].sort((a, b) => b.length - a.length);
  return (text) => values.reduce((clean, value) => clean.replaceAll(value, HIDDEN), text);
}
