import { type Json, type JsonObject, objectAt, type Path } from "../../../model/json.ts";
import type { GroupKind } from "../../../model/kube/ref.ts";
import { invalid, type Violation } from "./violation.ts";

export interface NameFormat {
  pattern: RegExp;
  longest: number;
  words: string;
}

export const DNS_LABEL: NameFormat = {
  pattern: /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  longest: 63,
  words: "lower-case letters, digits and `-`, with a letter or digit at each end",
};
export const SUBDOMAIN: NameFormat = {
  pattern: /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  longest: 253,
  words: "lower-case letters, digits, `-` and `.`, with a letter or digit at each end",
};
export const HOST: NameFormat = { ...SUBDOMAIN, pattern: new RegExp(`^(\\*\\.)?${SUBDOMAIN.pattern.source.slice(1)}`) };
export const PORT_NAME: NameFormat = {
  pattern: /^(?=.*[a-z])(?!.*--)[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  longest: 15,
  words: "lower-case letters, digits and single `-`, with at least one letter",
};
export const DATA_KEY: NameFormat = {
  pattern: /^[-._a-zA-Z0-9]+$/,
  longest: 253,
  words: "letters, digits, `-`, `_` and `.`",
};
const LABEL_VALUE: NameFormat = {
  pattern: /^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$/,
  longest: 63,
  words: "letters, digits, `-`, `_` and `.`, with a letter or digit at each end",
};
export const PATH_SEGMENT: NameFormat = {
  pattern: /^[^/%]+$/,
  longest: Number.POSITIVE_INFINITY,
  words: "characters other than `/` and `%`",
};

export function* checkFormat(value: Json | undefined, format: NameFormat, path: Path): Generator<Violation> {
  if (typeof value !== "string") return;
  if (value.length > format.longest)
    yield invalid(path, `is ${value.length} characters long, and may be ${format.longest}`);
  else if (!format.pattern.test(value)) yield invalid(path, `may hold only ${format.words}`);
}

function* checkKey(key: string, path: Path): Generator<Violation> {
  const [name = "", prefix, ...extra] = key.split("/").reverse();
  const faults = [...checkFormat(name, LABEL_VALUE, path), ...checkFormat(prefix, SUBDOMAIN, path)];
  if (faults.length || extra.length || !name)
    yield invalid(path, "is not a valid key: a name of at most 63 characters, after an optional domain and `/`");
}

export function* checkLabels(root: JsonObject, path: Path): Generator<Violation> {
  for (const [key, value] of Object.entries(objectAt(root, ...path))) {
    yield* checkKey(key, [...path, key]);
    yield* checkFormat(value, LABEL_VALUE, [...path, key]);
  }
}

export function* checkMetadata(root: JsonObject, path: Path): Generator<Violation> {
  yield* checkLabels(root, [...path, "labels"]);
  for (const key of Object.keys(objectAt(root, ...path, "annotations")))
    yield* checkKey(key.toLowerCase(), [...path, "annotations", key]);
}

/** The format of a name, for a kind that has none of its own. */
export function defaultNameFormat({ group }: GroupKind): NameFormat {
  const isFreeForm = /^(rbac\.authorization|apiregistration|flowcontrol\.apiserver|certificates)\.k8s\.io$/.test(group);
  return isFreeForm ? PATH_SEGMENT : SUBDOMAIN;
}
