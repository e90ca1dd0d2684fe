import { type Json, type JsonObject, objectAt, type Path } from "../../../model/json.ts";
import { groupKind, type Ref } from "../../../model/kube/ref.ts";
import { invalid, type Violation } from "../violation.ts";

interface Format {
  pattern: RegExp;
  longest: number;
  words: string;
}

export const DNS_LABEL: Format = {
  pattern: /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  longest: 63,
  words: "lower-case letters, digits and `-`, with a letter or digit at each end",
};
const SUBDOMAIN: Format = {
  pattern: /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  longest: 253,
  words: "lower-case letters, digits, `-` and `.`, with a letter or digit at each end",
};
export const HOST: Format = { ...SUBDOMAIN, pattern: new RegExp(`^(\\*\\.)?${SUBDOMAIN.pattern.source.slice(1)}`) };
export const PORT_NAME: Format = {
  pattern: /^(?=.*[a-z])(?!.*--)[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  longest: 15,
  words: "lower-case letters, digits and single `-`, with at least one letter",
};
export const DATA_KEY: Format = {
  pattern: /^[-._a-zA-Z0-9]+$/,
  longest: 253,
  words: "letters, digits, `-`, `_` and `.`",
};
const LABEL_VALUE: Format = {
  pattern: /^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$/,
  longest: 63,
  words: "letters, digits, `-`, `_` and `.`, with a letter or digit at each end",
};
const PATH_SEGMENT: Format = {
  pattern: /^[^/%]+$/,
  longest: Number.POSITIVE_INFINITY,
  words: "characters other than `/` and `%`",
};

const NAME_FORMATS: Readonly<Record<string, Format>> = {
  "/Namespace": DNS_LABEL,
  "/Service": {
    ...DNS_LABEL,
    pattern: /^[a-z]([-a-z0-9]*[a-z0-9])?$/,
    words: "lower-case letters, digits and `-`, starting with a letter",
  },
  "apps/StatefulSet": DNS_LABEL,
  // A Job's name becomes a label on its pods, and a CronJob adds eleven characters to name its Jobs.
  "batch/Job": { ...SUBDOMAIN, longest: 63 },
  "batch/CronJob": { ...SUBDOMAIN, longest: 52 },
  "policy/PodDisruptionBudget": PATH_SEGMENT,
};

export function* checkFormat(value: Json | undefined, format: Format, path: Path): Generator<Violation> {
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

export function checkName(ref: Ref, name: Json | undefined): Generator<Violation> {
  const isFreeForm = /^(rbac\.authorization|apiregistration|flowcontrol\.apiserver|certificates)\.k8s\.io$/.test(
    ref.group,
  );
  return checkFormat(name, NAME_FORMATS[groupKind(ref)] ?? (isFreeForm ? PATH_SEGMENT : SUBDOMAIN), [
    "metadata",
    "name",
  ]);
}
