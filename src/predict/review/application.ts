import { automationOf } from "../../model/argocd/options.ts";
import { SIDES } from "../../model/inputs.ts";
import type { ApplicationPlan, Finding } from "../../model/plan.ts";
import { unstablePaths } from "../diff/noise.ts";
import type { Differ } from "../diff/patch.ts";
import { scrubberFor } from "../diff/secrets.ts";
import { chartChanges, imageChanges } from "../diff/versions.ts";
import { liveReportOf } from "../live/report.ts";
import type { Manifest } from "../manifest.ts";
import { idOf } from "../sync/catalog.ts";
import { goingBackOf } from "./going-back.ts";
import type { Review } from "./review.ts";
import { syncOf } from "./sync.ts";

function coverageOf({ renders, input }: Review): Pick<ApplicationPlan, "checked" | "reason"> {
  const sides = input.selection === "pinned" ? [] : [renders.head, renders.base];
  const unchecked = sides.find((render) => render?.status === "unchecked");
  if (unchecked) return { checked: "no", reason: unchecked.reason };
  const reason = sides.map((render) => (render?.status === "rendered" ? render.partial : undefined)).find(Boolean);
  return reason ? { checked: "partly", reason } : { checked: "fully" };
}

/** Its own manifests, and those of the children to which it hands values. */
function familyOf({ base, head, changes, input, catalog }: Review): Manifest[] {
  const carriers = changes
    .filter(({ manifest }) => manifest.ref.group === "argoproj.io")
    .map(({ manifest }) => manifest.ref);
  const inSets = carriers.some(({ kind }) => kind === "ApplicationSet")
    ? catalog.inputs.applications.filter((child) => (child.head ?? child.base)?.parent === input.name)
    : [];
  const children = [
    ...inSets,
    ...carriers.flatMap(({ name }) => catalog.application(idOf({ instance: input.instance, name })) ?? []),
  ];
  return [
    ...base.targets,
    ...head.targets,
    ...children.flatMap((child) => SIDES.flatMap((side) => catalog.targetsOf(child, child[side], side).targets)),
  ];
}

export function applicationPlanOf(review: Review, findings: Finding[], differ: Differ): ApplicationPlan {
  const { input, version, application, changes, renders } = review;
  const automation = automationOf(application);
  const coverage = coverageOf(review);
  const scrub = scrubberFor(familyOf(review));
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
    destination: { cluster: version.cluster.name, namespace: application.spec.destination.namespace },
    change: !input.base ? "added" : input.head ? "changed" : "removed",
    ...coverage,
    policy: {
      automated: !!automation,
      prune: !!automation?.prune,
      selfHeal: !!automation?.selfHeal,
      assumed: version.assumed,
    },
    sync: syncOf(review, review.merge),
    revert: syncOf(review, review.revert),
    goingBack: goingBackOf(review),
    findings: findings.map((finding) => (finding.snippet ? { ...finding, snippet: scrub(finding.snippet) } : finding)),
    diffs,
    images: imageChanges(changes),
    charts: chartChanges(renders.base, renders.head),
    live: liveReportOf(review, scrub),
  };
}
