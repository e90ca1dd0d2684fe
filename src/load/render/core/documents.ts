import { hash } from "node:crypto";
import { NotChecked } from "../../../io/errors.ts";
import { at, isObject, type Json, type JsonObject, objectAt, stringAt } from "../../../model/json.ts";
import type { Document } from "../../../model/kube/document.ts";
import { splitApiVersion } from "../../../model/kube/ref.ts";
import { parseYamlDocuments, YamlError } from "../../../model/kube/yaml.ts";

/** A document that parses, and that repo-server or the controller then refuses. */
export class ManifestError extends YamlError {}

/** The text between two `---` lines. */
export interface Chunk {
  bytes: Buffer;
  /** Where it starts in the stream. */
  offset: number;
}

/** Splits as Kubernetes does: on lines, before any parsing. Each chunk is decoded alone, so none keeps the rest alive. */
function* chunksOf(stream: Buffer): Generator<Chunk> {
  let start = 0;
  for (let found = stream.indexOf("---"); found >= 0; found = stream.indexOf("---", found + 3)) {
    if (found > 0 && stream[found - 1] !== 0x0a) continue;
    const end = stream.indexOf("\n", found) + 1 || stream.length;
    if (found > start) yield { bytes: stream.subarray(start, found), offset: start };
    if (!/^\s*(#|$)/.test(stream.toString("utf8", found + 3, end))) {
      throw new YamlError("invalid Yaml document separator", lineAt(stream, found));
    }
    start = end;
  }
  if (start < stream.length) yield { bytes: stream.subarray(start), offset: start };
}

export function lineAt(stream: Buffer, offset: number): number {
  let line = 1;
  for (let found = stream.indexOf(0x0a); found >= 0 && found < offset; found = stream.indexOf(0x0a, found + 1)) line++;
  return line;
}

function digest(content: Buffer | string): string {
  return hash("sha256", content, "base64url").slice(0, 22);
}

/** repo-server reads the annotations to add its tracking mark, which a CRD does not get. */
function checkAnnotations(manifest: JsonObject, name: string): void {
  const entries =
    manifest.kind === "CustomResourceDefinition" ? [] : Object.entries(objectAt(manifest, "metadata", "annotations"));
  const [key] = entries.find(([, value]) => value !== null && typeof value !== "string") ?? [];
  if (key)
    throw new ManifestError(
      `annotation "${key}" of ${manifest.kind} "${name}" is not a string: put its value in quotes`,
    );
}

function documentOf(manifest: JsonObject, text: string, textHash = digest(text)): Document {
  // Copy each string, since a substring would keep the parser's whole input in memory.
  const field = (...path: string[]): string => structuredClone(stringAt(manifest, ...path) ?? "");
  const apiVersion = field("apiVersion");
  const [namespace, name] = [field("metadata", "namespace"), field("metadata", "name")];
  checkAnnotations(manifest, name);
  const ref = { group: splitApiVersion(apiVersion).group, kind: field("kind"), namespace, name };
  return { ref, apiVersion, hash: textHash, text };
}

function checkApiVersion(manifest: JsonObject): void {
  const apiVersion = stringAt(manifest, "apiVersion") ?? "";
  // Kubernetes refuses an `apiVersion` with more than one slash.
  if (apiVersion.split("/").length > 2)
    throw new YamlError(`unexpected GroupVersion string: ${apiVersion.slice(0, 100)}`);
}

/** One parsed value → its documents: none for null, the items for a list. Throws `YamlError`. */
export function documentsOfValue(value: Json, text?: string, textHash?: string): Document[] {
  if (value === null) return [];
  if (!isObject(value))
    throw new YamlError(`cannot unmarshal ${Array.isArray(value) ? "array" : typeof value} into a manifest`);
  const kind = stringAt(value, "kind");
  if (!kind) throw new YamlError("Object 'Kind' is missing");
  checkApiVersion(value);
  const items = at(value, "items");
  if (items === null && !("spec" in value) && !("status" in value)) return [];
  if (!Array.isArray(items)) return [documentOf(value, text ?? JSON.stringify(value), textHash)];
  return items.map((item) => {
    if (!isObject(item)) throw new ManifestError("resource list item has unexpected type");
    // An item does not take its kind from the list.
    if (!stringAt(item, "kind")) throw new ManifestError(`Object 'Kind' is missing in an item of this ${kind}`);
    checkApiVersion(item);
    return documentOf(item, JSON.stringify(item));
  });
}

/** Holds each distinct document once, so that a CRD which 500 Applications share is parsed and stored once. */
export class DocumentPool {
  readonly #byHash = new Map<string, Document[]>();

  readonly #maxObjects: number;

  constructor(maxObjects: number) {
    this.#maxObjects = maxObjects;
  }

  /** Throws `NotChecked` if one source has that many objects. */
  checkCount(count: number): void {
    if (count > this.#maxObjects)
      throw new NotChecked({ kind: "limit", limit: "objects", subject: "One of its sources" });
  }

  /** Counts the documents of a stream as it goes, so that a flood of them is not read to its end. */
  *split(stream: Buffer): Generator<Chunk> {
    let count = 0;
    for (const chunk of chunksOf(stream)) {
      this.checkCount(++count);
      yield chunk;
    }
  }

  /** Throws `YamlError`, with a line that counts from the chunk's start. */
  read(bytes: Buffer): Document[] {
    const textHash = digest(bytes);
    const known = this.#byHash.get(textHash);
    if (known) return known;
    const text = bytes.toString();
    // JSON objects may follow one another with no separator.
    const parts = /^\s*\{/.test(text) ? text.split(/(?<=^(?:\{.*)?\})\s*\n(?=\{)/m) : [text];
    const documents = parts.flatMap((part) =>
      documentsOfValue(parseYamlDocuments(part)[0] ?? null, part, parts.length === 1 ? textHash : undefined),
    );
    this.#byHash.set(textHash, documents);
    return documents;
  }

  readAll(stream: Buffer): Document[] {
    return [...this.split(stream)].flatMap(({ bytes }) => this.read(bytes));
  }

  find(textHash: string): Document | undefined {
    return this.#byHash.get(textHash)?.find((document) => document.hash === textHash);
  }

  /** Takes in a document from the cache. */
  adopt(document: Document): Document {
    this.#byHash.set(document.hash, [document]);
    return document;
  }
}
