import { hasResourceOption, hasSyncOption } from "../../model/argocd/options.ts";
import { violationsIn } from "../cluster/admission/step.ts";
import { defines } from "../cluster/api/api.ts";
import { CRD, NAMESPACE } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { whyUnserved } from "../cluster/state/presence.ts";
import { invalid } from "../cluster/validation/violation.ts";
import { admit } from "../cluster/write.ts";
import type { SyncContext } from "./context.ts";
import { scriptObstacles } from "./health-script.ts";
import { methodOf } from "./method.ts";
import { violationObstacles } from "./obstacles.ts";
import type { Comparison, Obstacle, Task } from "./trace.ts";
import { isCertain } from "./trace.ts";

export function unservedObstacle({ cluster }: SyncContext, resource: Manifest): Obstacle[] {
  const unserved = whyUnserved(cluster, resource);
  if (!unserved) return [];
  // If the target branch uses this API already, the cluster serves it, whatever our assumed version says.
  const isOld =
    !cluster.facts.api.crdOf(resource.ref) &&
    cluster.facts.baselineOf(resource.key)?.manifest.apiVersion === resource.apiVersion;
  return [
    {
      type: "unserved",
      resource,
      unserved,
      certainty: isOld ? "old" : unserved.why === "not-enabled" ? "likely" : "certain",
    },
  ];
}

function skipsDryRun({ application, targets }: SyncContext, manifest: Manifest): boolean {
  const option = "SkipDryRunOnMissingResource=true";
  if (hasSyncOption(application, option) || hasResourceOption(manifest.annotations, option)) return true;
  return targets.some((target) => target.is(CRD) && defines(target, manifest.ref));
}

function checkNamespace({ cluster: { facts }, version }: SyncContext, resource: Manifest): Obstacle[] {
  const { ref } = resource;
  if (ref.namespace || version.assumed || !facts.api.isBuiltIn(ref) || !facts.api.isNamespaced(ref)) return [];
  const violation = invalid(["metadata", "namespace"], "is missing, and the Application's destination has none");
  return [
    {
      type: "violation",
      resource,
      violation,
      method: "client",
      stage: "compare",
      certainty: facts.baselineOf(resource.key) ? "old" : "certain",
    },
  ];
}

/** Argo CD replaces a CRD or a Namespace by an update, to keep what it holds. The dry run of that can be refused. */
function checkReplacement(context: SyncContext, manifest: Manifest): Obstacle[] {
  const live = manifest.is(CRD) || manifest.is(NAMESPACE) ? context.cluster.get(manifest.key) : undefined;
  if (!live || manifest.isSameTextAs(live.written?.manifest) || methodOf(context, manifest, live.stored) !== "replace")
    return [];
  const { refusals } = admit(context.cluster, { manifest, method: "replace", update: { live, previous: {} } });
  return violationObstacles(context, manifest, violationsIn(refusals), "replace", "apply").filter(isCertain);
}

function checkTask(context: SyncContext, { manifest }: Task): Obstacle[] {
  const unserved = unservedObstacle(context, manifest);
  if (unserved.length) return skipsDryRun(context, manifest) ? [] : unserved;
  const denial = context.deny(manifest.ref);
  if (!denial) return [...checkNamespace(context, manifest), ...checkReplacement(context, manifest)];
  const { api } = context.cluster.facts;
  const isScopeGuessed = !api.isBuiltIn(manifest.ref) && !api.crdOf(manifest.ref);
  const otherScope = {
    ...manifest.ref,
    namespace: manifest.ref.namespace ? "" : context.application.spec.destination.namespace,
  };
  return [
    {
      type: "project",
      denial,
      resource: manifest,
      certainty: isScopeGuessed && !context.deny(otherScope) ? "likely" : "certain",
    },
  ];
}

function sharedObstacles({ application, id }: SyncContext, { resources }: Comparison): Obstacle[] {
  if (!hasSyncOption(application, "FailOnSharedResource=true")) return [];
  return resources.flatMap(({ manifest, live }): Obstacle[] => {
    const owner = live?.stored.tracking?.application ?? id;
    return owner === id ? [] : [{ type: "shared", resource: manifest, owner, certainty: "certain" }];
  });
}

/** What Argo CD checks before each step, and so before its first write. */
export function preflight(context: SyncContext, comparison: Comparison, tasks: Task[]): Obstacle[] {
  const applied = tasks.filter(({ prune }) => !prune);
  return [
    ...sharedObstacles(context, comparison),
    ...comparison.errors,
    // A health check that throws on a live object fails the comparison. Only a certain failure counts here.
    ...comparison.resources.flatMap(({ live, status }) =>
      live && status !== "none" ? scriptObstacles(context, live.stored).filter(isCertain) : [],
    ),
    ...applied.flatMap((task) => checkTask(context, task)),
  ];
}
