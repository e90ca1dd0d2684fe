import type { ApplicationPlan, Finding, Plan } from "../../model/plan.ts";
import { having } from "../../model/rule.ts";
import { type Group, groupBy, unique } from "../../util/group.ts";

export interface FindingHit {
  finding: Finding;
  application?: ApplicationPlan;
}

/** One finding of a report: all of a Plan's findings that share a rule and a cause. */
export interface Cause {
  /** The worst, which speaks for the rest. */
  finding: Finding;
  findings: Finding[];
  applications: ApplicationPlan[];
  hits: Group<FindingHit>;
}

const SEVERITY_RANK = { error: 0, warning: 1, note: 2 };

/** Within one severity: what no revert undoes, what blocks later syncs, what fails, and what was not seen. */
function harmRank({ finding, application }: FindingHit): number {
  if (finding.side === "revert") return 6;
  if (having("destroys-data")(finding)) return 1;
  if (application?.sync.outcome === "hangs") return 2;
  if (application?.sync.outcome === "fails") return 3;
  return having("unseen")(finding) ? 4 : 5;
}

export function causeOf(hits: Group<FindingHit>): Cause {
  return {
    finding: hits[0].finding,
    findings: hits.map(({ finding }) => finding),
    applications: unique(hits.flatMap(({ application }) => application ?? [])),
    hits,
  };
}

/** The worst first. */
export function causes(plan: Plan): Cause[] {
  const hits: FindingHit[] = [
    ...plan.findings.map((finding) => ({ finding })),
    ...plan.applications.flatMap((application) => application.findings.map((finding) => ({ finding, application }))),
  ];
  hits.sort(
    (a, b) => SEVERITY_RANK[a.finding.severity] - SEVERITY_RANK[b.finding.severity] || harmRank(a) - harmRank(b),
  );
  return groupBy(hits, ({ finding }) => `${finding.rule}\0${finding.cause}`).map(causeOf);
}
