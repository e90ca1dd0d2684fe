import { createHash } from "node:crypto";
import type { Problem } from "../../model/inputs.ts";
import { compareText } from "../../model/json.ts";
import { refKey } from "../../model/kube/ref.ts";
import type { Finding, Severity } from "../../model/plan.ts";
import { code } from "../../model/prose.ts";
import { rules } from "../rules/index.ts";
import type { Observation, Rule } from "../rules/rule.ts";
import type { Course } from "./course.ts";
import type { Review } from "./review.ts";
import { rootToSync } from "./root.ts";

const RANK: Readonly<Record<Severity, number>> = { error: 0, warning: 1, note: 2 };

export function atMost(limit: Severity, severity: Severity): Severity {
  return RANK[severity] < RANK[limit] ? limit : severity;
}

export function sortFindings(findings: Finding[]): Finding[] {
  const distinct = [...new Map(findings.map((finding) => [finding.id, finding])).values()];
  return distinct.sort(
    (a, b) => RANK[a.severity] - RANK[b.severity] || compareText(a.rule, b.rule) || compareText(a.message, b.message),
  );
}

function toFinding(
  rule: Rule,
  { resource, severity = rule.severity, fix = rule.fix, cause, location, ...prose }: Observation,
  owner: string,
): Finding {
  const identity = JSON.stringify([rule.id, owner, resource && refKey(resource.ref), prose.message]);
  return {
    rule: rule.id,
    severity: atMost(rule.severity, severity),
    resource: resource?.ref,
    ...prose,
    fix,
    location: location ?? resource?.origin,
    cause: cause ?? prose.title,
    id: createHash("sha256").update(identity).digest("hex").slice(0, 16),
  };
}

export function problemFinding({ kind, introduced, application, message, fix, location }: Problem): Finding {
  const rule = rules.find(({ explains }) => explains?.kind === kind);
  if (!rule?.explains) throw new Error(`No rule explains ${kind}`);
  const severity = introduced ? rule.severity : (rule.explains.whenOld ?? "note");
  return toFinding(
    rule,
    { title: rule.explains.title, message, fix, location, severity, cause: message },
    application?.name ?? "",
  );
}

function check(rule: Rule, review: Review): Finding[] {
  const { version, input } = review;
  const fallback =
    version.origin ?? (input.changedPaths[0] === undefined ? undefined : { path: input.changedPaths[0] });
  return [...(rule.check?.(review) ?? [])].map((observation) => {
    const finding = toFinding(rule, observation, review.id);
    const root = finding.severity === "error" && finding.resource && input.head ? rootToSync(review) : undefined;
    if (root) finding.message += ` It comes with a new spec, so sync the root ${code(root.name)} first.`;
    const severity = version.assumed && rule.dependsOnPolicy ? atMost("warning", finding.severity) : finding.severity;
    return { ...finding, severity, location: finding.location ?? fallback };
  });
}

/** Not the namespace: under its old spec, an Application may meet the same trouble somewhere else. */
function sameSubject(a: Finding, b: Finding): boolean {
  return a.rule === b.rule && a.resource?.kind === b.resource?.kind && a.resource?.name === b.resource?.name;
}

function errorsIn(review: Review, course: Course): Finding[] {
  const findings = rules
    .filter(({ severity }) => severity === "error")
    .flatMap((rule) => check(rule, { ...review, merge: course }));
  return findings.filter(({ severity }) => severity === "error");
}

function softened(finding: Finding, why: string): Finding {
  return { ...finding, severity: "warning", message: `${finding.message} ${why}` };
}

/** An error is certain only if it comes in whichever order the Applications see the commit. */
function withRaces(findings: Finding[], others: Finding[]): Finding[] {
  const why = "That depends on which Application sees the commit first.";
  return [
    ...findings.map((finding) =>
      finding.severity === "error" && !others.some((other) => sameSubject(other, finding))
        ? softened(finding, why)
        : finding,
    ),
    ...others
      .filter((other) => !findings.some((finding) => sameSubject(other, finding)))
      .map((other) => softened(other, why)),
  ];
}

/** What the cluster has coming without this change is no reason to block it. */
function withOldTroubles(findings: Finding[], old: Finding[]): Finding[] {
  const isOld = (finding: Finding): boolean =>
    finding.severity === "error" && old.some((other) => sameSubject(other, finding));
  return findings.map((finding) =>
    isOld(finding) ? softened(finding, "The target branch as it is would do the same.") : finding,
  );
}

export function findingsOf(review: Review): Finding[] {
  const { otherwise, anyway } = review;
  const findings = rules.flatMap((rule) => check(rule, review));
  const certain = otherwise ? withRaces(findings, errorsIn(review, otherwise)) : findings;
  return anyway ? withOldTroubles(certain, errorsIn(review, anyway)) : certain;
}
