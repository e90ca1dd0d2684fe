import { refKey } from "../../model/kube/ref.ts";
import type { Finding } from "../../model/plan.ts";
import { code } from "../../model/prose.ts";
import type { Severity } from "../../model/rule.ts";
import { keyOf } from "../../util/hash.ts";
import type { Cure } from "../analysis/cure.ts";
import type { Observation, Rule } from "../analysis/rule.ts";

/** Something beyond a rule's own view that makes its finding less certain, or adds to it. */
export type Qualifier =
  /** The rule depends on the sync policy, and that is a guess. */
  | { type: "assumed-policy" }
  /** The Application itself is a guess. */
  | { type: "unconfirmed" }
  /** The Application is only found in the files, and others account for the change. */
  | { type: "only-found" }
  /** It comes only with a new spec, which this root holds. */
  | { type: "after-root"; root: string }
  /** Its resource comes from a chart that the team cannot edit. */
  | { type: "foreign-chart"; chart: string }
  /** It comes in only one of the orders in which Applications can see the commit. */
  | { type: "race" }
  /** The live cluster would meet it without this change too. */
  | { type: "pre-existing" }
  /** It only takes back this commit, whose own sync should have failed. */
  | { type: "reverts-failed-sync"; commit: string };

/** A finding before it is qualified and worded. */
export interface RawFinding {
  rule: Rule;
  /** The Application's id, or "" for a finding about the repository. */
  owner: string;
  observation: Observation;
  qualifiers: Qualifier[];
}

const RANK: Readonly<Record<Severity, number>> = { error: 0, warning: 1, note: 2 };

export function compareSeverities(a: Severity, b: Severity): number {
  return RANK[a] - RANK[b];
}

export function qualified(finding: RawFinding, qualifier: Qualifier): RawFinding {
  return { ...finding, qualifiers: [...finding.qualifiers, qualifier] };
}

/** The mildest of what the rule allows, what it observed, and what the qualifiers leave. */
export function severityOf({ rule, observation, qualifiers }: RawFinding): Severity {
  const isUncertain = qualifiers.some(({ type }) => type !== "after-root" && type !== "foreign-chart");
  const limits: Severity[] = [rule.severity, observation.severity ?? "error", isUncertain ? "warning" : "error"];
  return limits.reduce((a, b) => (compareSeverities(a, b) > 0 ? a : b));
}

/** No wording goes into it, so an acceptance outlasts a reworded message. */
export function findingId({ rule, owner, observation: { resource, field, key } }: RawFinding): string {
  return keyOf(rule.id, owner, resource && refKey(resource.ref), field, key).slice(0, 16);
}

type Wording = Pick<Finding, "title" | "message" | "fix">;

function reworded(wording: Wording, qualifier: Qualifier): Wording {
  const adding = (sentence: string): Wording => ({ ...wording, message: `${wording.message} ${sentence}` });
  switch (qualifier.type) {
    case "assumed-policy":
      return wording;
    case "unconfirmed":
      return adding("That holds only if this Application exists, which is a guess.");
    case "only-found":
      return adding("This Application is only found in the files. If it is deployed, list its root under `roots`.");
    case "after-root":
      return adding(`It comes with a new spec, so sync the root ${code(qualifier.root)} first.`);
    case "foreign-chart":
      return {
        ...wording,
        fix: `${wording.fix} It comes from the chart ${qualifier.chart}, so edit it through that chart's values or a patch.`,
      };
    case "race":
      return adding("That depends on which Application sees the commit first.");
    case "pre-existing":
      return adding("The target branch as it is would do the same.");
    case "reverts-failed-sync": {
      const commit = code(qualifier.commit.slice(0, 7));
      return {
        title: `Only if ${commit} got through: ${wording.title}`,
        message: `This takes back ${commit}, whose own sync should have failed or hung. If it did, this change only restores what worked. If someone got it through by hand: ${wording.message}`,
        fix: `Check the Application's last operation, and terminate it if it is still running. If it succeeded: ${wording.fix}`,
      };
    }
  }
}

export function toFinding(finding: RawFinding): Finding {
  const { rule, observation, qualifiers } = finding;
  const {
    resource,
    severity: _severity,
    key: _key,
    needsNoEdit: _needsNoEdit,
    cures: _cures,
    fix = rule.fix,
    cause,
    location,
    ...details
  } = observation;
  return {
    rule: rule.id,
    severity: severityOf(finding),
    traits: rule.traits,
    resource: resource?.ref,
    ...details,
    ...qualifiers.reduce(reworded, { title: details.title, message: details.message, fix }),
    location,
    cause: cause ?? details.title,
    id: findingId(finding),
  };
}

export function curesOf(findings: RawFinding[]): [findingId: string, cures: Cure[]][] {
  return findings.flatMap((finding) =>
    finding.observation.cures?.length ? [[findingId(finding), finding.observation.cures]] : [],
  );
}
