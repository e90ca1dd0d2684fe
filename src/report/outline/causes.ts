import type { ApplicationPlan, Finding, Plan } from "../../model/plan.ts";
import { groupBy, unique } from "../../util/group.ts";

/** One finding of a report: all of a Plan's findings that share a rule and a cause. */
export interface Cause {
  /** The most severe, which speaks for the rest. */
  finding: Finding;
  findings: Finding[];
  applications: ApplicationPlan[];
}

const rank = { error: 0, warning: 1, note: 2 };

/** Errors first. */
export function causes(plan: Plan): Cause[] {
  const hits = [
    ...plan.findings.map((finding) => ({ finding, application: undefined })),
    ...plan.applications.flatMap((application) => application.findings.map((finding) => ({ finding, application }))),
  ].sort((a, b) => rank[a.finding.severity] - rank[b.finding.severity]);

  return groupBy(hits, ({ finding }) => `${finding.rule}\0${finding.cause}`).map((group) => ({
    finding: group[0].finding,
    findings: group.map((hit) => hit.finding),
    applications: unique(group.flatMap((hit) => hit.application ?? [])),
  }));
}
