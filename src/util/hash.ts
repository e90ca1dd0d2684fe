import { hash } from "node:crypto";

/** A name for a value: 128 bits of the SHA-256 of its JSON. */
export function keyOf(...parts: unknown[]): string {
  return hash("sha256", JSON.stringify(parts)).slice(0, 32);
}
