import type { Application } from "./application.ts";
import { type Annotations, valuesOf } from "./hooks.ts";

export const SYNC_OPTIONS = "argocd.argoproj.io/sync-options";
export const COMPARE_OPTIONS = "argocd.argoproj.io/compare-options";

export interface Automation {
  prune: boolean;
  selfHeal: boolean;
  allowEmpty: boolean;
}

/** Undefined for an Application that is synced by hand. */
export function automationOf({ spec }: Application): Automation | undefined {
  const automated = spec.syncPolicy?.automated;
  if (!automated || automated.enabled === false) return undefined;
  return { prune: !!automated.prune, selfHeal: !!automated.selfHeal, allowEmpty: !!automated.allowEmpty };
}

export function hasSyncOption({ spec }: Application, option: string): boolean {
  return spec.syncPolicy?.syncOptions.includes(option) ?? false;
}

export function hasResourceOption(annotations: Annotations | undefined, option: string): boolean {
  return annotations !== undefined && valuesOf(annotations, SYNC_OPTIONS).includes(option);
}

/** The value of `Prune=` or `Delete=`: the resource's own, else the Application's. */
export function guardOf(key: "Prune" | "Delete", annotations: Annotations, { spec }: Application): string | undefined {
  const options = [...valuesOf(annotations, SYNC_OPTIONS), ...(spec.syncPolicy?.syncOptions ?? [])];
  return options.find((option) => option.startsWith(`${key}=`))?.slice(key.length + 1);
}

export function cascades({ metadata }: Application): boolean {
  return metadata.finalizers.some((finalizer) => finalizer.split("/")[0] === "resources-finalizer.argocd.argoproj.io");
}

export function usesServerSideDiff({ metadata }: Application, byDefault: boolean): boolean {
  const options = valuesOf(metadata.annotations, COMPARE_OPTIONS);
  return !options.includes("ServerSideDiff=false") && (byDefault || options.includes("ServerSideDiff=true"));
}

/** How often Argo CD starts a failed sync again. */
export function retryLimit({ spec }: Application, trigger: "automatic" | "manual"): number {
  const retry = spec.syncPolicy?.retry;
  if (!retry) return trigger === "automatic" ? 5 : 0;
  return (retry.limit ?? 0) < 0 ? Number.POSITIVE_INFINITY : (retry.limit ?? 0);
}

/** The application controller leaves such an Application alone altogether. */
export function skipsReconcile({ metadata }: Application): boolean {
  return /^(1|t|T|true|TRUE|True)$/.test(metadata.annotations["argocd.argoproj.io/skip-reconcile"] ?? "");
}
