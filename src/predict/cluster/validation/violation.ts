import type { Path } from "../../../model/json.ts";
import type { Objection } from "../../../model/kube/admission.ts";

/** Why the API server refuses a write. `detail` finishes a sentence about the field, and never quotes a Secret's value. */
export interface Violation {
  type:
    | "unknown-field"
    | "wrong-type"
    | "duplicate"
    | "list-key"
    | "invalid"
    | "immutable"
    | "too-large"
    | "force-conflict"
    | "policy";
  path: Path;
  detail: string;
  /** It depends on something that Git does not say. */
  likely?: boolean;
  /** Where the remedy is not to change the field. */
  fix?: string;
  /** For an unknown field: the nearest known one. */
  suggestion?: string;
  /** What the real API server, or Kyverno, said. */
  objection?: Objection;
}

export function invalid(path: Path, detail: string): Violation {
  return { type: "invalid", path, detail };
}
