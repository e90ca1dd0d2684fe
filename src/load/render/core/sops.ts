import { hash } from "node:crypto";
import { isObject, type Json } from "../../../model/json.ts";
import { decodeText, tryParseYamlDocuments } from "../../../model/kube/yaml.ts";

const CIPHERTEXT = /^ENC\[AES256_GCM,.*,type:(\w+)\]$/s;
export const PLACEHOLDER = /encrypted[\da-f]{7}/;

export function isEncrypted(content: Buffer): boolean {
  return content.includes("ENC[AES256_GCM,");
}

/** It changes when the ciphertext does, has the plain value's type, and is valid both as base64 and as a name. */
export function placeholderFor(ciphertext: string, type = "str"): Json {
  const digest = hash("sha256", ciphertext).slice(0, 7);
  if (type === "bool") return true;
  return type === "int" || type === "float" ? 1 + (Number.parseInt(digest, 16) % 65_535) : `encrypted${digest}`;
}

function mask(value: Json | undefined): Json {
  if (Array.isArray(value)) return value.filter((item) => !String(item).endsWith("type:comment]")).map(mask);
  if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mask(item)]));
  const type = typeof value === "string" ? CIPHERTEXT.exec(value)?.[1] : undefined;
  return type ? placeholderFor(String(value), type) : (value ?? null);
}

/** A SOPS file's documents without its own bookkeeping. The values are still ciphertext. */
export function withoutMetadata(content: Buffer): Json[] {
  return tryParseYamlDocuments(decodeText(content))
    .filter(isObject)
    .map(({ sops: _, ...document }) => document);
}

/** Its documents as decrypting would give them, with placeholders for the values. Nothing is decrypted. */
export function withPlaceholders(content: Buffer): Json[] {
  return withoutMetadata(content).map(mask);
}

export function yamlOf(documents: readonly Json[]): string {
  return documents.map((document) => `${JSON.stringify(document)}\n`).join("---\n");
}
