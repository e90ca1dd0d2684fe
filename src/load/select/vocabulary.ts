// The words in an Application's files, read without rendering it. They are a first filter for neighbours, so in doubt
// they match.

import { gunzipSync } from "node:zlib";
import type { Place } from "../../model/kube/reach.ts";
import { decodeText } from "../../model/kube/yaml.ts";
import { policyKindsOf, WEBHOOK_KINDS } from "../../predict/index.ts";
import { unique } from "../../util/group.ts";
import { once } from "../../util/memo.ts";

/** Whatever follows `kind:`, or a value such as `policyKind:`, on the same line. */
const AFTER_KIND = /[kK]ind["']? *:(.{0,200})/g;
/** A word where a value, a list item or a part of an address stands. That leaves out a template's `| default`. */
const IN_VALUE = /(?:[:=,[-][ \t]*|["'./@*])(\w[\w-]*)/g;
/** The group in an object's `apiVersion`, or in a CRD. */
const API_GROUP = /\b(?:apiVersion|group)["']? *: *["']?([\w-]+(?:\.[\w-]+)+)/g;
const NOT_AN_INPUT = /\.(md|png|jpe?g|gif|svg|pdf|lock)$/i;
/** In a chart or a kustomization: something that is fetched, or packed. */
const FETCHES = /^(dependencies|helmCharts):|^[ -]*["']?(\w+:\/\/|git@|github\.com\/)/m;
const BUILD_FILE = /(^|\/)(Chart\.yaml|requirements\.yaml|[kK]ustomization(\.ya?ml)?)$/;
const LARGEST_ARCHIVE = 128 * 2 ** 20;

/** The words of some files. */
export class Vocabulary {
  /** The files name others that are not among them. */
  readonly fetches: boolean;
  readonly kinds: () => ReadonlySet<string>;
  readonly words: () => ReadonlySet<string>;
  readonly groups: () => ReadonlySet<string>;

  constructor(texts: string[], fetches = false) {
    const captured = (pattern: RegExp): string[] =>
      texts.flatMap((text) => Array.from(text.matchAll(pattern), ([, found = ""]) => found));
    this.fetches = fetches;
    this.kinds = once(
      () => new Set(unique(captured(AFTER_KIND)).flatMap((line) => line.match(/\b[A-Za-z]\w+/g) ?? [])),
    );
    this.words = once(() => new Set(captured(IN_VALUE)));
    this.groups = once(() => new Set(captured(API_GROUP)));
  }

  static of(files: { path: string; content: Buffer }[]): Vocabulary {
    const inputs = files.filter(({ path }) => !NOT_AN_INPUT.test(path));
    const texts = inputs.map(textOf);
    return new Vocabulary(
      texts,
      inputs.some(({ path }, index) => BUILD_FILE.test(path) && FETCHES.test(texts[index] ?? "")),
    );
  }
}

/** A packed chart is a tar archive, which holds its files' text as it is. */
function textOf({ path, content }: { path: string; content: Buffer }): string {
  if (!path.endsWith(".tgz")) return decodeText(content);
  try {
    return gunzipSync(content, { maxOutputLength: LARGEST_ARCHIVE }).toString();
  } catch {
    return "";
  }
}

/** The words that an Application's files must hold if it reads or writes a place. */
export interface Search {
  /** One of these. */
  kinds?: readonly string[];
  /** All of these. */
  words?: readonly string[];
}

const wordsOf = (name: string): string[] => name.match(/\w[\w-]*/g) ?? [];
const kindsIn = (groupKinds: readonly string[]): string[] =>
  groupKinds.map((kind) => kind.slice(kind.indexOf("/") + 1));

/** The searches for Applications that may write to a place. */
export function searchesForWriters(place: Place): Search[] {
  switch (place.type) {
    case "namespace":
      return [{ words: wordsOf(place.name) }];
    // A template often puts an object's name together, so only its kind is sure to be spelt.
    case "object":
    case "kind":
      return [{ kinds: [place.kind] }];
    case "api": {
      const words = [...wordsOf(place.group), ...wordsOf(place.kind ?? "")];
      return place.group.includes(".") ? [{ kinds: ["CustomResourceDefinition"], words }] : [];
    }
    case "policies": {
      const { namespace } = place;
      return [{ kinds: kindsIn(policyKindsOf(namespace ? "namespace" : "cluster")), words: wordsOf(namespace) }];
    }
    case "webhooks":
      return [{ kinds: kindsIn(WEBHOOK_KINDS) }, { words: ["constraints", "gatekeeper"] }];
    case "claim":
      return [{ kinds: kindsIn(place.kinds), words: wordsOf(place.name) }];
  }
}

/** The searches for Applications that a write to a place affects: those that depend on it, or write there too. */
export function searchesForAffected(place: Place): Search[] {
  switch (place.type) {
    case "object":
      return [{ words: wordsOf(place.name) }];
    case "api":
      return [{ words: wordsOf(place.group) }];
    case "policies":
      return [{ words: wordsOf(place.namespace) }];
    // A change to these affects only later writes, and no object that exists.
    case "kind":
    case "webhooks":
      return [];
    case "namespace":
    case "claim":
      return searchesForWriters(place);
  }
}

export function matches({ kinds, words = [] }: Search, vocabularies: readonly Vocabulary[]): boolean {
  return (
    (!kinds || vocabularies.some((one) => kinds.some((kind) => one.kinds().has(kind)))) &&
    words.every((word) => vocabularies.some((one) => one.words().has(word)))
  );
}
