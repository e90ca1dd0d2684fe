import { HELM_HOOK, HOOK, SYNC_WAVE, valuesOf } from "../../model/argocd/hooks.ts";
import { SYNC_OPTIONS } from "../../model/argocd/options.ts";
import type { Json, Path } from "../../model/json.ts";
import { objectAt } from "../../model/json.ts";
import type { Ref } from "../../model/kube/ref.ts";
import type { Location } from "../../model/location.ts";
import { code } from "../../model/prose.ts";
import { unique } from "../../util/group.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
/** A manifest, and the file that declares it. */
export interface CureTarget {
  ref: Ref;
  origin?: Location;
}

/** One change to what is deployed. `plan/fixes` works out which lines of which file make it. */
export type CureStep =
  /** A null takes the annotation off. */
  | { type: "annotate"; target: CureTarget; annotations: Record<string, string | null> }
  | { type: "sync-option"; application: Location; name: string; option: string }
  | { type: "declare-namespace"; beside: CureTarget; name: string; wave: number }
  | { type: "list"; kustomization: string; files: string[] }
  // These two correct a typo, in whichever file the author made it. Without `target`, `path` is that of a Helm value.
  | { type: "rename"; target?: CureTarget; path: Path; to: string }
  | { type: "replace"; target?: CureTarget; path: Path; from: string; to: string | number };

/** One way to cure a finding. It is only an idea until a plan has proved it. */
export interface Cure {
  summary: string;
  steps: CureStep[];
}

/** Cures are kept with a prediction, so they hold no manifest. */
export function targetOf({ ref, origin }: CureTarget): CureTarget {
  return { ref, origin };
}

export function annotating(manifest: Manifest, annotations: Record<string, string | null>): CureStep {
  return { type: "annotate", target: targetOf(manifest), annotations };
}

export function inWave(manifest: Manifest, wave: number): CureStep {
  return annotating(manifest, { [SYNC_WAVE]: String(wave) });
}

/** Argo CD's annotation takes the place of Helm's, as it ignores Helm's hooks beside its own. */
export function asHook(manifest: Manifest, phase: string, wave: number): CureStep {
  return annotating(manifest, {
    ...(HELM_HOOK in manifest.annotations && { [HELM_HOOK]: null }),
    [HOOK]: phase,
    [SYNC_WAVE]: String(wave),
  });
}

export function withOptions(manifest: Manifest, ...options: string[]): CureStep {
  return annotating(manifest, {
    [SYNC_OPTIONS]: unique([...valuesOf(manifest.annotations, SYNC_OPTIONS), ...options]).join(),
  });
}

/** Puts `meant` wherever a manifest has `written`, which a finding has shown to lead nowhere. */
export function respelling(manifest: Manifest, written: string, meant: string | undefined): Cure[] {
  const paths = (value: Json | undefined, path: Path): Path[] => {
    if (value === written) return path[0] === "metadata" ? [] : [path];
    const children = Array.isArray(value) ? [...value.entries()] : Object.entries(objectAt(value));
    return children.flatMap(([key, child]) => paths(child, [...path, key]));
  };
  if (!meant) return [];
  const steps = paths(manifest.object, []).map(
    (path): CureStep => ({ type: "replace", target: targetOf(manifest), path, from: written, to: meant }),
  );
  const summary = `Write ${code(meant)} for ${code(written)}.`;
  return [...steps.map((step) => [step]), ...(steps.length > 1 ? [steps] : [])].map((some) => ({
    summary,
    steps: some,
  }));
}
