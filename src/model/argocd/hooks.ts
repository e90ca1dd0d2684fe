import type { Phase } from "../plan.ts";

export type Annotations = Readonly<Record<string, string>>;
export type DeletePolicy = "BeforeHookCreation" | "HookSucceeded" | "HookFailed";

export const HOOK = "argocd.argoproj.io/hook";
export const HELM_HOOK = "helm.sh/hook";
export const SYNC_WAVE = "argocd.argoproj.io/sync-wave";
export const HELM_WEIGHT = "helm.sh/hook-weight";
export const DELETE_POLICY = "argocd.argoproj.io/hook-delete-policy";
export const HELM_DELETE_POLICY = "helm.sh/hook-delete-policy";

export const SYNC_PHASES = ["PreSync", "Sync", "PostSync", "SyncFail"] as const;
export type SyncPhase = (typeof SYNC_PHASES)[number];

const HELM_PHASES: ReadonlyMap<string, SyncPhase> = new Map([
  ["pre-install", "PreSync"],
  ["pre-upgrade", "PreSync"],
  ["post-install", "PostSync"],
  ["post-upgrade", "PostSync"],
]);
const HELM_POLICIES: Readonly<Record<DeletePolicy, string>> = {
  BeforeHookCreation: "before-hook-creation",
  HookSucceeded: "hook-succeeded",
  HookFailed: "hook-failed",
};

export function valuesOf(annotations: Annotations, name: string): string[] {
  const text = annotations[name];
  return text ? [...new Set(text.split(",").map((item) => item.trim()))].filter(Boolean) : [];
}

/** One valid Argo CD type overrides all of Helm's, on that resource alone. */
function hookTypes(annotations: Annotations): (SyncPhase | "Skip")[] {
  const named = valuesOf(annotations, HOOK);
  const own = [...SYNC_PHASES, "Skip" as const].filter((type) => named.includes(type));
  return own.length ? own : valuesOf(annotations, HELM_HOOK).flatMap((type) => HELM_PHASES.get(type) ?? []);
}

export function isSkipped(annotations: Annotations): boolean {
  return HOOK in annotations && hookTypes(annotations).join() === "Skip";
}

export function isHook(annotations: Annotations): boolean {
  if (HOOK in annotations) return !isSkipped(annotations);
  return HELM_HOOK in annotations && annotations[HELM_HOOK] !== "crd-install";
}

/** Empty for what a sync never applies: a skipped resource, a deletion hook, or a hook of an unknown type. */
export function syncPhases(annotations: Annotations): SyncPhase[] {
  if (!isHook(annotations)) return isSkipped(annotations) ? [] : ["Sync"];
  const types = hookTypes(annotations);
  return SYNC_PHASES.filter((phase) => types.includes(phase));
}

export function isDeletionHook(annotations: Annotations, phase: Extract<Phase, "PreDelete" | "PostDelete">): boolean {
  const helmType = phase === "PreDelete" ? "pre-delete" : "post-delete";
  return valuesOf(annotations, HOOK).includes(phase) || valuesOf(annotations, HELM_HOOK).includes(helmType);
}

export function waveOf(annotations: Annotations): number {
  const isInteger = (text: string | undefined): boolean => /^[+-]?\d+$/.test(text ?? "");
  return Number([annotations[SYNC_WAVE], annotations[HELM_WEIGHT]].find(isInteger) ?? 0) || 0;
}

export function deletePolicies(annotations: Annotations): DeletePolicy[] {
  const own = valuesOf(annotations, DELETE_POLICY);
  const helm = valuesOf(annotations, HELM_DELETE_POLICY);
  const policies = (["BeforeHookCreation", "HookSucceeded", "HookFailed"] as const).filter(
    (policy) => own.includes(policy) || helm.includes(HELM_POLICIES[policy]),
  );
  return policies.length ? policies : ["BeforeHookCreation"];
}
