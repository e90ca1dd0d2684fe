import { NotChecked } from "../../io/errors.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import type { UnresolvedSource } from "./found.ts";
/** A chart or a kustomization that is merely taken for a root. If it fails, it may only lack values that we do not know. */
export function isGuessedRoot({ owners, root }: UnresolvedSource): boolean {
  return owners.length === 1 && root.content.type === "build" && !root.isListed;
}

/** Why discovery could not go on there. */
export function whySkipped({ error, root, parent }: UnresolvedSource, isGuess: boolean): UncheckedCause {
  if (error instanceof NotChecked) return error.cause;
  if (isGuess) return { kind: "root-needs-values", output: error.message };
  const isLoose = root.basis === "found" && root.content.type === "file" && !root.external && !parent;
  return { kind: "invalid-source", output: error.message, ...(isLoose && { looseFile: root.file }) };
}
