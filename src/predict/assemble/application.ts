import { automationOf } from "../../model/argocd/options.ts";
import { applicationId } from "../../model/ids.ts";
import type { Sides } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import type { Json } from "../../model/json.ts";
import { refKey } from "../../model/kube/ref.ts";
import type { ApplicationPlan, Finding, Sync } from "../../model/plan.ts";
import { describeCauses } from "../../model/wording/unchecked.ts";
import { losesData } from "../analysis/losses.ts";
import type { RuleContext } from "../analysis/rule-context.ts";
import type { SyncResult } from "../analysis/sync-result.ts";
import { unstablePaths } from "../diff/noise.ts";
import type { Differ } from "../diff/patch.ts";
import type { ManifestFamily } from "../diff/secrets.ts";
import { scrubberFor } from "../diff/secrets.ts";
import { chartChanges, imageChanges } from "../diff/versions.ts";
import type { Coverage } from "./ledger.ts";
import { liveReportOf } from "./live-report.ts";
import type { RawFinding } from "./qualify.ts";
import { severityOf, toFinding } from "./qualify.ts";
import { goingBackOf } from "./revert-summary.ts";
import { syncOf } from "./sync.ts";
import { upgradeOf } from "./upgrade.ts";

function checkedOf(coverage: Coverage | undefined): Pick<ApplicationPlan, "checked" | "reason"> {
  if (!coverage?.gaps.length) return { checked: "fully" };
  const onlyOldSide = coverage.base === "not-rendered" && coverage.head === "rendered";
  const lead = onlyOldSide ? "What it has deployed now is unknown. " : "";
  return { checked: coverage.checked, reason: lead + describeCauses(...coverage.gaps) };
}

/** Its own manifests, and those of the children to which it hands values. */
function familyOf(context: RuleContext): Sides<ManifestFamily> {
  const { changes, input, circle } = context;
  const declaringManifests = changes
    .filter(({ manifest }) => manifest.ref.group === "argoproj.io")
    .map(({ manifest }) => manifest.ref);
  const inSets = declaringManifests.some(({ kind }) => kind === "ApplicationSet")
    ? circle.applications((child) => (child.head ?? child.base)?.parent === input.name)
    : [];
  const children = [
    ...inSets,
    ...declaringManifests.flatMap(
      ({ name }) => circle.application(applicationId({ instance: input.instance, name })) ?? [],
    ),
  ];
  return eachSide((side) => ({
    manifests: [...context[side].targets, ...children.flatMap((child) => circle.targetsOf(child, side))],
    applications: [input, ...inSets].flatMap((each) => {
      const spec = each[side]?.object.spec;
      return spec ? [{ kind: "Application", spec } as Json] : [];
    }),
  }));
}

function withLosses(sync: Sync, { effects, lossOf }: SyncResult): Sync {
  const lost = new Set(effects.filter((effect) => losesData(effect, { lossOf })).map(({ manifest }) => manifest.key));
  const resources = sync.resources.map((each) =>
    lost.has(refKey(each)) ? { ...each, losesData: true as const } : each,
  );
  return { ...sync, resources };
}

/**
 * The merge's sync. Its outcome is unknown if it only fails to undo an earlier sync that failed, and so never took
 * effect.
 */
function mergeSyncOf(context: RuleContext, findings: RawFinding[]): Sync {
  const sync = withLosses(syncOf(context, context.merge), context.merge);
  const revertsFailedSync = findings.some(({ qualifiers }) =>
    qualifiers.some(({ type }) => type === "reverts-failed-sync"),
  );
  const isOpen =
    revertsFailedSync && sync.outcome !== "succeeds" && findings.every((one) => severityOf(one) !== "error");
  return isOpen ? { ...sync, outcome: "unknown" } : sync;
}

/** A tool or the API server may have quoted a value. */
function scrubbed(finding: Finding, scrub: (text: string) => string): Finding {
  const { title, message, cause, snippet } = finding;
  return {
    ...finding,
    title: scrub(title),
    message: scrub(message),
    cause: scrub(cause),
    snippet: snippet && scrub(snippet),
  };
}

export function applicationPlanOf(
  context: RuleContext,
  findings: RawFinding[],
  coverage: Coverage | undefined,
  differ: Differ,
): ApplicationPlan {
  const { input, version, application, changes, renders } = context;
  const automation = automationOf(application);
  const { set } = version;
  const scrub = scrubberFor(familyOf(context));
  const diffs = changes.map((change) => {
    const diff = differ.diff(
      change,
      renders.head?.status === "rendered" ? unstablePaths(renders.head, change.manifest) : [],
    );
    // A Secret's own diff holds no values, and its key names must stay readable.
    return change.manifest.is("/Secret") &&
      !change.paths.some(([top]) => top === "metadata") &&
      change.before &&
      change.after
      ? diff
      : { ...diff, patch: scrub(diff.patch) };
  });
  return {
    name: input.name,
    instance: input.instance,
    environment: input.environment,
    previousEnvironment: input.previousEnvironment,
    noEnvironment: input.noEnvironment,
    basis: input.basis,
    destination: { cluster: version.cluster.name, namespace: application.spec.destination.namespace },
    change: !input.base ? "added" : input.head ? "changed" : "removed",
    ...checkedOf(coverage),
    promotion: version.promotion,
    policy: {
      automated: !!automation,
      prune: !!automation?.prune,
      selfHeal: !!automation?.selfHeal,
      assumed: version.assumed,
    },
    sync: mergeSyncOf(context, findings),
    rollout: set?.rollout && { set: set.name, step: set.rollout.step, steps: set.rollout.steps },
    revert: syncOf(context, context.revert),
    goingBack: goingBackOf(context),
    findings: findings.map(toFinding).map((finding) => scrubbed(finding, scrub)),
    diffs,
    images: imageChanges(changes),
    charts: chartChanges(renders.base, renders.head),
    upgrade: upgradeOf(context, scrub),
    live: liveReportOf(context, scrub),
  };
}
