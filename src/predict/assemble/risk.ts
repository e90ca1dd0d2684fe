import { isProven } from "../../model/evidence.ts";
import { withoutHashSuffix } from "../../model/kube/generated.ts";
import type { ApplicationPlan, Plan, Sync } from "../../model/plan.ts";
import { code } from "../../model/prose.ts";
import type { Risk } from "../../model/risk.ts";
import { having } from "../../model/rule.ts";
import { isDowngrade, type VersionStep, versionStep } from "../../model/versions.ts";
import { unique } from "../../util/group.ts";

type Assessed = Pick<Plan, "verdict" | "applications" | "ledger">;

/**
 * The names of the charts whose version or `appVersion` makes such a step, as to a new major. If none does, of the
 * images.
 */
function taking(step: VersionStep, { charts, images, upgrade }: ApplicationPlan): string[] {
  const applications = (upgrade?.charts ?? []).map(({ name, appVersion }) => ({ name, ...appVersion }));
  const among = (changes: ApplicationPlan["charts"]): string[] =>
    changes.filter(({ from = "", to = "" }) => versionStep(from, to) === step).map(({ name }) => code(name));
  const names = among([...charts, ...applications]);
  return names.length > 0 ? names : among(images);
}

/** Kustomize gives a generated object a new name whenever its content changes, and the old one is pruned. */
function isGenerated({ kind, name }: Sync["resources"][number]): boolean {
  return (kind === "ConfigMap" || kind === "Secret") && withoutHashSuffix(name) !== name;
}

/** Whether the image's repository changes. `from` and `to` then hold whole references, not just tags or digests. */
function isMoved({ from = "" }: ApplicationPlan["images"][number]): boolean {
  return /[/:]/.test(from.replace(/@?sha256:.*/, ""));
}

function* highRisks(application: ApplicationPlan): Iterable<string> {
  const { sync, revert, upgrade } = application;
  if (sync.resources.some(({ losesData }) => losesData)) yield "it deletes data";
  if (sync.outcome === "fails" || sync.outcome === "hangs") yield "a sync does not get through";
  for (const name of taking("major", application)) yield `${name} gets a new major version`;
  for (const { change, versionsRemoved, fieldsRemoved } of upgrade?.crds ?? []) {
    // Argo CD does not prune a CRD, so one that leaves the chart goes on serving.
    if (change === "removed") yield "a CRD leaves the chart";
    else if (versionsRemoved.length) yield "a CRD stops serving a version";
    if (fieldsRemoved.length) yield "a CRD drops a field";
  }
  if (
    application.change !== "added" &&
    sync.outcome === "succeeds" &&
    (revert.outcome === "fails" || revert.outcome === "hangs")
  )
    yield "its revert would not get through";
}

function* mediumRisks(application: ApplicationPlan): Iterable<string> {
  const { sync, change, upgrade, findings } = application;
  for (const name of taking("unstable", application)) yield `${name} gets a new minor version before 1.0`;
  if (application.images.some(isMoved)) yield "an image comes from another repository";
  if (change !== "changed") yield `an Application is ${change}`;
  if (sync.resources.some((each) => each.action === "delete" && !isGenerated(each))) yield "it deletes resources";
  if (sync.resources.some(({ action, kind }) => action === "recreate" && kind !== "Job")) yield "it replaces resources";
  if (upgrade?.rightsGained.length) yield "a role gains rights";
  if (upgrade?.crds.some(({ fieldsRestricted }) => fieldsRestricted.length)) yield "a CRD gets stricter";
  if (upgrade?.crds.some(({ storageVersion }) => storageVersion)) yield "a CRD gets a new storage version";
  if (findings.some(having("hidden-values"))) yield "encrypted values change";
  if (application.goingBack.consequences.length) yield "a revert alone does not undo it";
  for (const { name } of [...application.charts, ...application.images].filter(isDowngrade))
    yield `${code(name)} is downgraded`;
  for (const one of application.promoted ?? []) {
    if (!one.toProduction || isProven(one)) continue;
    const doubt =
      { has: "does not run healthy in", unknown: "may not have been in" }[String(one.state)] ?? "has not been in";
    yield `production gets a version that ${doubt} ${code(one.environment)}`;
  }
}

/** A coarse level, from the verdict and from what the syncs do. Silencing a finding does not hide a deletion from it. */
export function riskOf({ verdict, applications, ledger }: Assessed): Risk {
  const high = [
    ...(verdict === "fail" ? ["it has an error"] : []),
    ...(ledger.gaps.length > 0 ? ["part of it was not checked"] : []),
    ...applications.flatMap((application) => [...highRisks(application)]),
  ];
  if (high.length > 0) return { level: "high", reasons: unique(high) };
  const medium = [
    ...(verdict === "warn" ? ["it has a warning"] : []),
    ...applications.flatMap((application) => [...mediumRisks(application)]),
    ...(ledger.checks?.validationOff ? ["nothing was validated"] : []),
    ...(ledger.checks?.unevaluated.length ? ["something that admits it could not be evaluated"] : []),
    ...(ledger.checks?.withoutSchema?.length ? ["a custom resource has no schema to check it against"] : []),
    ...(ledger.paths.some(({ why }) => why === "configuration") ? ["it changes what syncplan checks"] : []),
  ];
  return { level: medium.length > 0 ? "medium" : "low", reasons: unique(medium) };
}
