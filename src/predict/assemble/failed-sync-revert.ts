import { applicationId } from "../../model/ids.ts";
import type { Inputs, Side } from "../../model/inputs/inputs.ts";
import { equal, type Json } from "../../model/json.ts";
import { type Ref, refKey } from "../../model/kube/ref.ts";
import type { ApplicationPlan, Finding } from "../../model/plan.ts";
import { isSpecChanged } from "../analysis/root.ts";
import { normalize } from "../cluster/api/normalize.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import type { Prediction } from "./prediction.ts";

/** A resource as one side declares it; with none named, all of the Application's. */
function declared(catalog: RenderCatalog, id: string, side: Side, ref: Ref | undefined): Json {
  const input = catalog.application(id);
  if (!input?.[side]) return null;
  const isWhole = !ref || (ref.kind === "Application" && ref.name === input[side].object.metadata.name);
  const targets = catalog
    .targetsOf(input, input[side], side)
    .targets.filter(({ key }) => isWhole || key === refKey(ref));
  return targets.length || isWhole
    ? Object.fromEntries(targets.map(({ key, object }) => [key, normalize(object, undefined)]))
    : null;
}

/**
 * What an earlier commit did to the resource of an error: nothing (`unrelated`), the very change that the present
 * one takes back (`undone`), or something else (`other`).
 */
export function relationOf(
  { catalog: present }: Prediction,
  { catalog: earlier }: Prediction,
  application: ApplicationPlan,
  { resource }: Finding,
): "unrelated" | "undone" | "other" {
  const id = applicationId(application);
  const before = declared(earlier, id, "base", resource);
  const after = declared(earlier, id, "head", resource);
  if (earlier.application(id)?.selection !== "affected" || equal(before, after)) return "unrelated";
  return equal(before, declared(present, id, "head", resource)) ? "undone" : "other";
}

/** Whether an earlier sync failed or hung. A likely failure counts only if it is about this very resource. */
export function wentWrong({ draft }: Prediction, application: ApplicationPlan, { resource }: Finding): boolean {
  const earlier = draft.applications.find((one) => applicationId(one) === applicationId(application));
  if (earlier?.sync.outcome !== "unknown") return earlier !== undefined && earlier.sync.outcome !== "succeeds";
  const isWhole = !resource || resource.kind === "Application";
  return earlier.findings.some(
    ({ severity, resource: other }) => severity !== "note" && other && (isWhole || refKey(other) === refKey(resource)),
  );
}

/** The files whose history may hold the change that an error takes back. */
export function pathsBehind(
  { applications, changedPaths }: Inputs,
  application: ApplicationPlan,
  { location }: Finding,
): string[] {
  const input = applications.find((one) => applicationId(one) === applicationId(application));
  // Any changed file may be the one that gave it a new spec.
  const changed = input && !isSpecChanged({ input }) ? input.changedPaths : changedPaths;
  return [...new Set([...changed, ...(location ? [location.path] : [])])].sort();
}
