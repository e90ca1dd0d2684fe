import { isHook, syncPhases } from "../../../model/argocd/hooks.ts";
import { JOB } from "../../cluster/api/kind-names.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";

export function isHookJob(manifest: Manifest): boolean {
  return manifest.is(JOB) && isHook(manifest.annotations) && syncPhases(manifest.annotations).length > 0;
}
