import { FIRST_VERSIONS } from "../../../model/argocd/behaviour.ts";
import { valuesOf } from "../../../model/argocd/hooks.ts";
import { automationOf, cascades, hasSyncOption, SYNC_OPTIONS } from "../../../model/argocd/options.ts";
import { code } from "../../../model/prose.ts";
import type { Observation, Rule } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { allNamed, named } from "../../analysis/words.ts";
import { methodOf } from "../../argocd/method.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";

/** The setting of the Application that keeps a resource, with the version from which it does. */
function guardFor({ application, input }: RuleContext, { annotations }: Manifest): [string, string] | undefined {
  const key = input.head ? "Prune" : "Delete";
  const automated = application.spec.syncPolicy?.automated;
  if (valuesOf(annotations, SYNC_OPTIONS).includes(`${key}=false`)) return undefined;
  if (input.head && automated?.prune && automated.enabled === false)
    return ["automated.enabled: false", FIRST_VERSIONS.automatedEnabled];
  const deletes = input.head ? automationOf(application)?.prune : cascades(application);
  return deletes && hasSyncOption(application, `${key}=false`)
    ? [`${key}=false`, FIRST_VERSIONS.applicationGuards]
    : undefined;
}

/** A binding that gets a new role under server-side apply is recreated up to 3.4.4, and refused after that. */
function* reboundRoles(context: RuleContext, isAssumed: boolean): Generator<Observation> {
  for (const { after: resource, paths } of context.changes) {
    if (resource?.ref.group !== "rbac.authorization.k8s.io" || !paths.some(([top]) => top === "roleRef")) continue;
    if (methodOf(context, resource) !== "server") continue;
    const since = FIRST_VERSIONS.skipsAuthReconcile;
    yield {
      resource,
      field: "roleRef",
      severity: isAssumed ? "note" : "warning",
      title: `From Argo CD ${since}, this sync fails`,
      message: `${named(resource)} gets a new \`roleRef\` under server-side apply. From ${since}, Argo CD no longer recreates the binding, and the API server refuses the change.`,
      fix: "Give the binding a new name, which works in every version. Or set `argocdVersion` with its patch number.",
    };
  }
}

export const versionAssumed: Rule = {
  id: "version-assumed",
  severity: "warning",
  summary: "What the sync does depends on Argo CD's version, which is not known",
  reason:
    "Before 3.4, `Prune=false` and `Delete=false` count only on a resource, not on an Application. Before 3.1, `automated.enabled: false` does not stop automated syncs.",
  fix: "Set `argocdVersion` in `.syncplan.yaml` to what `argocd version` prints, or give syncplan live access.",
  *check(context) {
    const instance = context.circle.instance;
    const isAssumed = instance?.argocdVersionFrom === "assumed";
    if (instance?.argocdVersion === "3.4") yield* reboundRoles(context, isAssumed);
    if (!isAssumed) return;
    const kept = context.merge.effects.flatMap(({ manifest, action }) =>
      action === "orphan" && manifest.tracking && guardFor(context, manifest) ? manifest : [],
    );
    const [resource] = kept;
    const [guard, since] = (resource && guardFor(context, resource)) ?? [];
    if (!guard) return;
    yield {
      resource,
      title: `An Argo CD older than ${since} deletes ${allNamed(kept, 1)}`,
      message: `Only the Application's ${code(guard)} keeps ${allNamed(kept)}, and Argo CD honours that from ${since}. Nothing says which version you run.`,
      needsNoEdit: true,
    };
  },
};
