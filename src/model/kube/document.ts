import { isObject, type JsonObject } from "../json.ts";
import type { Location } from "../location.ts";
import type { Ref } from "./ref.ts";
import { parseYaml } from "./yaml.ts";

/** One rendered object. It stays text until someone looks inside. */
export interface Document {
  /** As written: the namespace is "" unless the manifest names one, the name "" under `generateName`. */
  ref: Ref;
  apiVersion: string;
  /** Equal hashes mean equal manifests. Different hashes may still be the same manifest, reformatted. */
  hash: string;
  text: string;
  /** The file that produced it, when that is in the repository under review. */
  origin?: Location;
}

export function manifestOf(document: Document): JsonObject {
  const parsed = parseYaml(document.text);
  return isObject(parsed) ? parsed : {};
}
