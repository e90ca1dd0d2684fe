import type { CustomHealthScript } from "../../model/argocd/health-script.ts";
import { scriptFor } from "../../model/argocd/health-script.ts";
import type { GroupKind } from "../../model/kube/ref.ts";
import { newPodRefusals } from "./admission/pod-trial.ts";
import { hasBundledHealthCheck } from "./operators/bundled-health-checks.ts";
import { kindOf, runsPods } from "./registry.ts";
import type { ClusterState, LiveObject } from "./state/cluster.ts";
import type { Wait, WaitReason } from "./state/wait.ts";

/** A Lua health check: `custom` is one in `argocd-cm`, and `bundled` one that Argo CD ships. */
export type HealthScript = "custom" | "bundled";

export type Health =
  | { status: "Healthy" }
  | { status: "Progressing"; waits: Wait[] }
  | { status: "Degraded"; failure: Wait }
  | { status: "Unknown"; script: HealthScript };

export function healthScriptOf(ref: GroupKind, overrides: readonly CustomHealthScript[]): HealthScript | undefined {
  if (scriptFor(overrides, ref)) return "custom";
  return hasBundledHealthCheck(ref) ? "bundled" : undefined;
}

/** What Kubernetes itself is waiting for, whatever Argo CD makes of it. Empty once the object is ready. */
export function waitsOf(cluster: ClusterState, live: LiveObject): Wait[] {
  const { stored: resource, degradedReason } = live;
  const kind = kindOf(resource.ref);
  if (live.terminating) {
    return [{ resource, cause: { type: "deletion", holders: kind.holders?.(resource, cluster) ?? [] }, likely: false }];
  }
  if (live.status !== "pending") return [];
  if (degradedReason) return [{ resource, cause: { type: "degraded", degradedReason }, likely: true }];
  const own = [...(kind.waits?.(live, cluster) ?? [])];
  if (!runsPods(resource) || own.some(({ cause, likely }) => cause.type === "paused" && !likely))
    return own.map((reason) => ({ resource, ...reason }));
  const refused = newPodRefusals(cluster, resource, live.pods).map(
    ({ likely, ...refusal }): WaitReason => ({ cause: { type: "pod-refused", ...refusal }, likely }),
  );
  const deadline = kind.progressDeadline?.(resource.object);
  return [...refused, ...own].map((reason) => ({ resource, deadline, ...reason }));
}

/** As `GetResourceHealth` in gitops-engine's `pkg/health/health.go`: deletion first, then an override, then the kind's own. */
export function healthOf(live: LiveObject, cluster: ClusterState, overrides: readonly CustomHealthScript[]): Health {
  const script = healthScriptOf(live.stored.ref, overrides);
  if (script === "custom" && !live.terminating) return { status: "Unknown", script };
  const waits = waitsOf(cluster, live);
  const failure =
    live.status === "failed" ? live.failure : waits.find(({ deadline, likely }) => deadline === 0 && !likely);
  if (failure) return { status: "Degraded", failure };
  if (waits.length) return { status: "Progressing", waits };
  return script ? { status: "Unknown", script } : { status: "Healthy" };
}
