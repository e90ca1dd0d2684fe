import type { Path } from "../../../model/json.ts";

/** Why the API server refuses a write. `detail` finishes a sentence about the field, and never quotes a Secret's value. */
export interface Violation {
  type: "unknown-field" | "wrong-type" | "duplicate" | "invalid" | "immutable" | "too-large" | "force-conflict";
  path: Path;
  detail: string;
  /** It depends on something that Git does not say. */
  likely?: boolean;
  /** For an unknown field: the nearest known one. */
  suggestion?: string;
}

export function invalid(path: Path, detail: string): Violation {
  return { type: "invalid", path, detail };
}
