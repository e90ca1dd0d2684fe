import type { ScriptResult } from "../../model/argocd/health-script.ts";
import { scriptFor } from "../../model/argocd/health-script.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { SyncContext } from "./context.ts";
import type { ObstacleOf } from "./trace.ts";

type ScriptContext = Pick<SyncContext, "settings" | "lua" | "cluster">;

/** What the team's own health check says of an object as it is first applied, before an operator has seen it. */
export function firstHealthOf({ settings, lua, cluster }: ScriptContext, stored: Manifest): ScriptResult | undefined {
  const script = scriptFor(settings.healthScripts, stored.ref);
  if (!script) return undefined;
  const { object, ref } = stored;
  const metadata = { uid: "uid", resourceVersion: "1", generation: 1, creationTimestamp: "1970-01-01T00:00:00Z" };
  // Argo CD's mark of ownership is an annotation or a label.
  const marked = { ...metadata, annotations: {}, labels: {}, namespace: ref.namespace || undefined };
  const result = lua(script, { ...object, metadata: Object.assign(marked, object.metadata) });
  // A real built-in object has a status at once, and ours has none. So a result that read the status is not used.
  const mayLackOnlyHere = result?.readsStatus && cluster.facts.api.isBuiltIn(ref);
  return mayLackOnlyHere ? undefined : result;
}

/** Set where the script fails on an object that the target branch does not have, or calls it Degraded. */
export function scriptObstacles(context: ScriptContext, resource: Manifest): ObstacleOf<"health-script">[] {
  const { cluster, settings } = context;
  if (!settings.healthScripts.length || cluster.facts.baselineOf(resource.key)) return [];
  const result = firstHealthOf(context, resource);
  if (!result?.error && !(result?.readsStatus && result.status === "Degraded")) return [];
  // Not certain if it read the status, or if we lack the CRD: a default may fill in what the script misses.
  const isCertain =
    result.error?.stage === "compile" || (!result.readsStatus && cluster.typeOf(resource) !== undefined);
  return [{ type: "health-script", resource, error: result.error, certainty: isCertain ? "certain" : "likely" }];
}

/** Its script calls it healthy whatever its operator does. */
export function isAlwaysHealthy(context: ScriptContext, resource: Manifest): boolean {
  const result = firstHealthOf(context, resource);
  return result?.status === "Healthy" && !result.readsStatus;
}
