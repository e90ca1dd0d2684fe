import type { Sides } from "../../model/inputs/inputs.ts";
import type { Json } from "../../model/json.ts";
import { LAST_APPLIED } from "../../model/kube/annotations.ts";
import { HIDDEN, hiderOf } from "../../model/secrets/hide.ts";
import { getOrCreate, unique } from "../../util/group.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { ManifestValue } from "./secret-fields.ts";
import { replaceValues, valuesIn } from "./secret-fields.ts";

/** Hides each secret of a manifest. `other` is its other version, which tells whether the value changed. */
export function maskSecrets(manifest: Json, other: Json | undefined, word: "old" | "new"): Json {
  const others = new Map<string, Set<string>>();
  for (const { place, value } of valuesIn(other ?? null)) getOrCreate(others, place, () => new Set()).add(value);
  return replaceValues(manifest, ({ value, role, keys }, path) => {
    if (role !== "secret") return undefined;
    const isChanged = keys.at(-1) !== LAST_APPLIED && others.get(JSON.stringify(path))?.has(value) === false;
    return isChanged ? `(hidden, ${word})` : HIDDEN;
  });
}

/** Elsewhere than in its own field, a shorter value is more likely another word than a leak. */
const SHORTEST_REPEATED = 6;
const SHORTEST_LINE = 24;

/** A Secret also holds addresses and names, which other manifests repeat and a reviewer must see. */
const PLAIN_KEY = /(^|[-_.])(url|host(name)?|server|port|user(name)?|name(space)?s?|type|project|database)$/i;

function decoded({ keys, value }: ManifestValue): string {
  return (keys[0] === "data" ? Buffer.from(value, "base64").toString() : value).trim();
}

/** A secret as a whole, and the long lines of one such as a private key. */
function repeatableParts(secret: ManifestValue): string[] {
  const text = decoded(secret);
  if (PLAIN_KEY.test(secret.keys.at(-1) ?? "") && !text.includes("@")) return [];
  const lines = text.split("\n").map((line) => line.trim());
  return [text, secret.value, ...lines.filter(({ length }) => length >= SHORTEST_LINE)];
}

/** One word of letters and digits that is no version, quantity, address or path. */
function looksGenerated(value: string): boolean {
  return (
    /^(?=.*\d)(?=.*[a-z])\S{8,}$/i.test(value) && !/^v?\d+\.\d|^\d+[a-z]{1,2}$|^[./]|\.[a-z]{2,4}(\W|$)/i.test(value)
  );
}

/** The manifests of one Application, and of the children to which it hands values, on one side of the change. */
export interface ManifestFamily {
  manifests: Manifest[];
  /** The Applications themselves. */
  applications: Json[];
}

function valuesOf({ manifests, applications }: ManifestFamily): ManifestValue[] {
  const holders = manifests.filter(({ ref }) => ref.kind === "Secret" || ref.group === "argoproj.io");
  return [...holders.map(({ object }) => object), ...applications].flatMap(valuesIn);
}

/** The inputs that end up in a Secret: inside one of its values, or in a form that we cannot recognise. */
function inputsOfSecrets(family: ManifestFamily, values: ManifestValue[], otherValues: ManifestValue[]): string[] {
  const inputs = unique(values.filter(({ role }) => role === "input").map(({ value }) => value));
  if (inputs.length === 0) return [];
  const secretText = values
    .filter(({ role }) => role === "secret")
    .map(decoded)
    .join("\n");
  const unchanged = new Set(otherValues.map(({ value }) => value));
  const plain = family.manifests.filter(({ ref }) => ref.kind !== "Secret" && ref.group !== "argoproj.io");
  // A generated-looking value that shows nowhere may be in a Secret all the same: hashed, or in an unrendered chart.
  const vanishes = (input: string): boolean =>
    looksGenerated(input) && !unchanged.has(input) && !plain.some(({ content }) => content.mentions(input));
  return inputs.filter((input) => secretText.includes(input) || vanishes(input));
}

/** Returns a function that takes out of any text the values that stand in a Secret or flow into one. */
export function scrubberFor({ base, head }: Sides<ManifestFamily>): (text: string) => string {
  const before = valuesOf(base);
  const after = valuesOf(head);
  const secrets = [
    ...[...before, ...after].filter(({ role }) => role === "secret").flatMap(repeatableParts),
    ...inputsOfSecrets(base, before, after),
    ...inputsOfSecrets(head, after, before),
  ];
  const names = new Set([...base.manifests, ...head.manifests].flatMap(({ ref }) => [ref.name, ref.namespace]));
  return hiderOf(secrets.filter((value) => value.length >= SHORTEST_REPEATED && !names.has(value)));
}

/** For a program's message about these very objects, which can quote any value of theirs, or any line of one. */
export function hiderFor(objects: Json[]): (text: string) => string {
  const secrets = objects.flatMap(valuesIn).filter(({ role }) => role === "secret");
  const texts = secrets.flatMap((secret) => [secret.value, decoded(secret)]);
  return hiderOf(texts.flatMap((text) => [text, ...text.split("\n").map((line) => line.trim())]));
}
