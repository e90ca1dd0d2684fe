import { matchesGlob } from "../../model/argocd/glob.ts";
import type { Config } from "../../model/config/config.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { groupKind } from "../../model/kube/ref.ts";
import { kindOf } from "./registry.ts";
/** Whether the team's `protected` counts it as data. */
export function isProtected(ref: Ref, config: Config): boolean {
  return config.protected.some(
    ({ kind, name }) =>
      matchesGlob(kind.toLowerCase(), (kind.includes("/") ? groupKind(ref) : ref.kind).toLowerCase()) &&
      matchesGlob(name, ref.name),
  );
}

/** Whether deleting an object of its kind can destroy data. */
export function mayHoldData(ref: Ref, config: Config): boolean {
  return kindOf(ref).destroys !== undefined || isProtected(ref, config);
}
