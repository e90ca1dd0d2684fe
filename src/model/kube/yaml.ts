import {
  CORE_SCHEMA,
  defineMappingTag,
  defineScalarTag,
  defineSequenceTag,
  loadAll,
  mapTag,
  NOT_RESOLVED,
  type Schema,
  YAMLException,
} from "js-yaml";
import { isObject, type Json } from "../json.ts";
import { withIndentation, withSpacedComment } from "./yaml-mend.ts";

/** Says where and why, and never quotes the text: it may be a Secret. */
export class YamlError extends Error {
  override readonly name = "YamlError";
  readonly line: number | undefined;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}

const MAX_DEPTH = 200;
const MAX_ALIASES = 10_000;
const MAX_EXPANDED_NODES = 2_000_000;
/** What aliases may add to a text. */
const MAX_EXPANDED_CHARACTERS = 20_000_000;
/** Each repair has the text read again. */
const MAX_REREAD_CHARACTERS = 100_000_000;
const LIMITS = { json: true, maxDepth: MAX_DEPTH, maxAliases: MAX_ALIASES };

const TAG = "tag:yaml.org,2002:";
const TRUE = /^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[oO]?[0-7]+|0[bB][01]+|0|[1-9]\d*)$/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;
const NUMBER_STARTS = [..."+-.0123456789"];
const loadOnly = { identify: () => false };

function integerOf(source: string): bigint | undefined {
  const [, sign, digits] = INTEGER.exec(source.replaceAll("_", "")) ?? [];
  if (!digits) return undefined;
  const size = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  const value = sign === "-" ? -size : size;
  // Past 64 bits, Go reads it as a float.
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

/** In go-yaml, `<<` overwrites the keys above it; among several maps, the first wins. */
function addPair(map: Record<string, unknown>, key: unknown, value: unknown): string {
  if (key !== "<<" || typeof value !== "object" || value === null) return mapTag.addPair(map, key, value);
  for (const source of [value].flat().reverse()) {
    if (!isObject(source)) return "map merge requires map or sequence of maps as the value";
    for (const name of Object.keys(source)) mapTag.addPair(map, name, source[name]);
  }
  return "";
}

/** The dialect of sigs.k8s.io/yaml: YAML 1.1 without dates and base 60, in which unknown tags are ignored. */
function kubernetesSchema(large: (value: bigint) => unknown): Schema {
  const anyTag = { ...loadOnly, matchByTagPrefix: true };
  return CORE_SCHEMA.withTags(
    defineScalarTag(`${TAG}bool`, {
      ...loadOnly,
      implicit: true,
      implicitFirstChars: [..."yYnNtTfFoO"],
      resolve: (source) => TRUE.test(source) || (FALSE.test(source) ? false : NOT_RESOLVED),
    }),
    defineScalarTag(`${TAG}int`, {
      ...loadOnly,
      implicit: true,
      implicitFirstChars: NUMBER_STARTS,
      resolve: (source) => {
        const value = integerOf(source);
        if (value === undefined) return NOT_RESOLVED;
        return Number.isSafeInteger(Number(value)) ? Number(value) : large(value);
      },
    }),
    defineScalarTag(`${TAG}float`, {
      ...loadOnly,
      implicit: true,
      implicitFirstChars: NUMBER_STARTS,
      resolve: (source) => {
        const plain = source.replaceAll("_", "");
        const isFloat = FLOAT.test(plain) && Number.isFinite(Number(plain));
        return isFloat ? Number(plain) : NOT_RESOLVED;
      },
    }),
    defineScalarTag(`${TAG}binary`, { ...loadOnly, resolve: (source) => Buffer.from(source, "base64").toString() }),
    defineMappingTag(mapTag.tagName, { ...mapTag, addPair }),
    defineScalarTag("", { ...anyTag, resolve: (source) => source }),
    defineSequenceTag<unknown[]>("", { ...anyTag, create: () => [], addItem: (list, item) => void list.push(item) }),
    defineMappingTag("", { ...mapTag, ...anyTag, addPair }),
  );
}

const SCHEMA = kubernetesSchema(String);
const EXACT_SCHEMA = kubernetesSchema((value) => value);

function whyInvalid(text: string): string {
  try {
    loadAll(text, { schema: SCHEMA, ...LIMITS });
    return "";
  } catch (error) {
    return error instanceof YAMLException ? error.reason : "";
  }
}

function mend(text: string, { reason, mark }: YAMLException): string | undefined {
  if (!mark) return undefined;
  return reason === "deficient indentation"
    ? withIndentation(text, mark.position, whyInvalid)
    : withSpacedComment(text, mark.position);
}

/** Gives each alias its own copy, and refuses a document that aliases inflate. */
function expandAliases(documents: unknown[], textLength: number): unknown[] {
  let nodes = 0;
  let added = -textLength;
  const copy = (value: unknown, depth: number): unknown => {
    if (typeof value === "string") added += value.length;
    if (++nodes > MAX_EXPANDED_NODES || depth > MAX_DEPTH || added > MAX_EXPANDED_CHARACTERS)
      throw new YamlError("document contains excessive aliasing");
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    if (!isObject(value)) return value;
    for (const key in value) added += key.length;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item, depth + 1)]));
  };
  return documents.map((document) => copy(document, 0));
}

/** Prose has both signs too, so a name must follow each. */
function usesAliases(text: string): boolean {
  if (!text.includes("&") || !text.includes("*")) return false;
  const namesAfter = (pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name = ""]) => name);
  const anchors = new Set(namesAfter(/(?<![^\s[{,:])&([^\s[\]{},]+)/g));
  return anchors.size > 0 && namesAfter(/(?<![^\s[{,:])\*([^\s[\]{},]+)/g).some((name) => anchors.has(name));
}

function read(source: string, schema: Schema): unknown[] {
  for (let text = source, reread = 0; ; reread += 2 * text.length) {
    try {
      const documents = loadAll(text, { schema, ...LIMITS });
      return usesAliases(text) ? expandAliases(documents, text.length) : documents;
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const mended = reread < MAX_REREAD_CHARACTERS ? mend(text, error) : undefined;
      if (!mended) throw new YamlError(error.reason.replace(/\s*["!].*/s, ""), error.mark && error.mark.line + 1);
      text = mended;
    }
  }
}

/**
 * Every document, as Kubernetes reads it. An integer too large for a JavaScript number becomes a string of its digits,
 * so that a change in its last digit is still a change. Throws `YamlError`.
 */
export function parseYamlDocuments(text: string): Json[] {
  return read(text, SCHEMA) as Json[];
}

/** The first document, or null. */
export function parseYaml(text: string): Json {
  return parseYamlDocuments(text)[0] ?? null;
}

/** As `parseYaml`, with large integers as `bigint`. */
export function parseYamlExactly(text: string): unknown {
  return read(text, EXACT_SCHEMA)[0] ?? null;
}

/** For a file whose errors a real tool will report: nothing, if it does not parse. */
export function tryParseYamlDocuments(text: string): Json[] {
  try {
    return parseYamlDocuments(text);
  } catch (error) {
    if (error instanceof YamlError) return [];
    throw error;
  }
}

/** Where a map has a key for the second time. Kubernetes lets the last one win, and most programs refuse the file. */
export function lineOfRepeatedKey(text: string): number | undefined {
  try {
    // With the plain map tag, a key that overrides a merged one is no repeat.
    loadAll(text, { schema: SCHEMA.withTags(mapTag), ...LIMITS, json: false });
    return undefined;
  } catch (error) {
    const isRepeat = error instanceof YAMLException && error.reason.startsWith("duplicated mapping key");
    return isRepeat ? (error.mark?.line ?? 0) + 1 : undefined;
  }
}

/** Argo CD's rule: UTF-8, unless a byte order mark says UTF-16. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}
