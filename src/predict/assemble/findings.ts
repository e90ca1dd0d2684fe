import { applicationId } from "../../model/ids.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import { foreignChartOf } from "../analysis/origin.ts";
import { rootToSync } from "../analysis/root.ts";
import type { Rule } from "../analysis/rule.ts";
import type { RuleContext } from "../analysis/rule-context.ts";
import type { SyncResult } from "../analysis/sync-result.ts";
import { rules } from "../rules/index.ts";
import type { Qualifier, RawFinding } from "./qualify.ts";
import { findingId, qualified, severityOf } from "./qualify.ts";

const isError = (finding: RawFinding): boolean => severityOf(finding) === "error";

export function problemFinding(problem: Problem): RawFinding {
  const owner = problem.application ? applicationId(problem.application) : "";
  for (const rule of rules) {
    const observed = rule.explain?.(problem);
    if (!observed) continue;
    const observation = { ...observed, location: problem.location, cause: observed.message };
    return { rule, owner, observation, qualifiers: [] };
  }
  throw new Error(`No rule explains ${problem.kind}`);
}

function check(rule: Rule, context: RuleContext): RawFinding[] {
  const { version, input } = context;
  const [changedPath] = input.changedPaths;
  const fallback = version.origin ?? (changedPath === undefined ? undefined : { path: changedPath });
  return [...(rule.check?.(context) ?? [])].map((observed) => {
    const observation = { ...observed, location: observed.location ?? observed.resource?.origin ?? fallback };
    const chart = observed.resource && !observed.needsNoEdit ? foreignChartOf(context, observed.resource) : undefined;
    const isAdvice = (observed.severity ?? rule.severity) !== "note";
    const qualifiers: Qualifier[] = chart && isAdvice ? [{ type: "foreign-chart", chart }] : [];
    const finding: RawFinding = { rule, owner: context.id, observation, qualifiers };
    if (input.neverBlocks && isError(finding)) return qualified(finding, { type: "only-found" });
    if (version.unconfirmed && isError(finding)) return qualified(finding, { type: "unconfirmed" });
    const root = isError(finding) && observed.resource && input.head ? rootToSync(context) : undefined;
    if (root) return qualified(finding, { type: "after-root", root: root.name });
    return version.assumed && rule.dependsOnPolicy ? qualified(finding, { type: "assumed-policy" }) : finding;
  });
}

/**
 * Whether the same rule fires on the same resource. Namespaces are ignored, since the old spec may deploy to another.
 */
function isAmong(findings: RawFinding[], { rule, observation }: RawFinding): boolean {
  const ref = observation.resource?.ref;
  return findings.some((other) => {
    const otherRef = other.observation.resource?.ref;
    return other.rule === rule && otherRef?.kind === ref?.kind && otherRef?.name === ref?.name;
  });
}

/** The errors that the rules raise if the merge goes another way. */
function errorsIn(context: RuleContext, merge: SyncResult): RawFinding[] {
  const errorRules = rules.filter(({ severity }) => severity === "error");
  return errorRules.flatMap((rule) => check(rule, { ...context, merge })).filter(isError);
}

/** An error is certain only if it comes in whichever order the Applications see the commit. */
function withRaces(findings: RawFinding[], inReversedOrder: RawFinding[]): RawFinding[] {
  const asRace = (finding: RawFinding): RawFinding => qualified(finding, { type: "race" });
  return [
    ...findings.map((finding) => (isError(finding) && !isAmong(inReversedOrder, finding) ? asRace(finding) : finding)),
    ...inReversedOrder.filter((other) => !isAmong(findings, other)).map(asRace),
  ];
}

/** An error that comes without this change too is no reason to block it. */
function withPreExisting(findings: RawFinding[], withoutChange: RawFinding[]): RawFinding[] {
  return findings.map((finding) =>
    isError(finding) && isAmong(withoutChange, finding) ? qualified(finding, { type: "pre-existing" }) : finding,
  );
}

/** `failedCommits` has, by finding id, the commit with a failed sync that an error only takes back. */
export function findingsOf(context: RuleContext, failedCommits: ReadonlyMap<string, string>): RawFinding[] {
  const { reversedOrder, withoutChange } = context;
  let findings = rules.flatMap((rule) => check(rule, context));
  if (reversedOrder) findings = withRaces(findings, errorsIn(context, reversedOrder));
  if (withoutChange) findings = withPreExisting(findings, errorsIn(context, withoutChange));
  return findings.map((finding) => {
    const commit = isError(finding) ? failedCommits.get(findingId(finding)) : undefined;
    return commit ? qualified(finding, { type: "reverts-failed-sync", commit }) : finding;
  });
}
