import type { Application } from "../../model/argocd/application.ts";
import type { Behaviour } from "../../model/argocd/behaviour.ts";
import { automationOf } from "../../model/argocd/options.ts";
import type { AppProject } from "../../model/argocd/project.ts";
import { defaultSettings } from "../../model/argocd/settings.ts";
import type { ApplicationInput, ApplicationVersion, Inputs } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import type { JsonObject } from "../../model/json.ts";
import { changedPaths } from "../../model/path.ts";
import type { Jq } from "../argocd/context.ts";
import { pathsNamedBy, without } from "../argocd/ignore.ts";

type SyncPolicy = Application["spec"]["syncPolicy"];

/** An older Argo CD passes over an option that it does not know, and its CRD drops an unknown field. */
function knownPolicy(policy: SyncPolicy, behaviour: Behaviour): SyncPolicy {
  if (!policy || (behaviour.applicationGuards && behaviour.automatedEnabled)) return policy;
  const isKnown = (option: string): boolean => {
    if (/^(Prune|Delete)=/.test(option)) return behaviour.applicationGuards;
    return behaviour.applicationSkipsDryRun || !option.startsWith("SkipDryRunOnMissingResource=");
  };
  const automated = policy.automated && { ...policy.automated, enabled: undefined };
  return {
    ...policy,
    syncOptions: policy.syncOptions.filter(isKnown),
    ...(!behaviour.automatedEnabled && { automated }),
  };
}

/** In a `RollingSync`, the set's controller starts every sync. It takes only `prune` from the template's automation. */
function rollingPolicy(version: ApplicationVersion, policy: SyncPolicy): SyncPolicy {
  const rollout = version.set?.rollout;
  if (!rollout) return policy;
  const isSyncedBySet = rollout.step !== undefined && !rollout.isByHand;
  const automated = isSyncedBySet ? { prune: automationOf(version.object)?.prune, allowEmpty: true } : undefined;
  return { syncOptions: [], ...policy, automated };
}

function effectiveVersion(version: ApplicationVersion, behaviour: Behaviour): ApplicationVersion {
  const { object } = version;
  const syncPolicy = rollingPolicy(version, knownPolicy(object.spec.syncPolicy, behaviour));
  if (syncPolicy === object.spec.syncPolicy) return version;
  return { ...version, object: { ...object, spec: { ...object.spec, syncPolicy } } };
}

function effectiveProject(project: AppProject, behaviour: Behaviour): AppProject {
  if (behaviour.projectResourceNames) return project;
  const { spec } = project;
  const unnamed = (kinds: typeof spec.clusterResourceWhitelist): typeof kinds =>
    kinds.map(({ group, kind }) => ({ group, kind }));
  return {
    ...project,
    spec: {
      ...spec,
      clusterResourceWhitelist: unnamed(spec.clusterResourceWhitelist),
      clusterResourceBlacklist: unnamed(spec.clusterResourceBlacklist),
      syncWindows: spec.syncWindows.map((window) => ({
        ...window,
        andOperator: window.andOperator && behaviour.windowAndOperator,
      })),
    },
  };
}

/** Notes how much of the edit to a generated Application falls under its set's `ignoreApplicationDifferences`. */
function withIgnoredEdit(input: ApplicationInput, jq: Jq): ApplicationInput {
  const { base, head } = input;
  if (!base || !head?.set?.ignored) return input;
  const [before, after] = [base, head].map(({ object }): JsonObject => JSON.parse(JSON.stringify(object)));
  const ignored = head.set.ignored.flatMap((rule) =>
    [before, after].flatMap((object) => pathsNamedBy(rule, object ?? {}, jq)),
  );
  const edits = changedPaths(before, after);
  const kept = changedPaths(without(before ?? {}, ignored), without(after ?? {}, ignored));
  if (kept.length === edits.length) return input;
  return { ...input, head: { ...head, set: { ...head.set, ignoresEdit: kept.length ? "some" : "all" } } };
}

/** Applications and projects as each Argo CD acts on them, which is not always as Git declares them. */
export function withEffectiveSpecs(inputs: Inputs, jq: Jq): Inputs {
  const behaviours = new Map(inputs.instances.map(({ name, settings }) => [name, settings.base.behaviour]));
  const applications = inputs.applications.map((declared) => {
    const input = withIgnoredEdit(declared, jq);
    const behaviour = behaviours.get(input.instance) ?? defaultSettings().behaviour;
    const { base, head } = eachSide((side) => input[side] && effectiveVersion(input[side], behaviour));
    return base === input.base && head === input.head ? input : { ...input, base, head };
  });
  const instances = inputs.instances.map((instance) => ({
    ...instance,
    projects: eachSide((side) =>
      instance.projects[side].map((project) => ({
        ...project,
        object: effectiveProject(project.object, instance.settings.base.behaviour),
      })),
    ),
  }));
  return { ...inputs, applications, instances };
}
