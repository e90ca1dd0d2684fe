import * as z from "zod";
import { matchesGlob } from "../../model/argocd/glob.ts";
import { environmentsOf } from "../../model/ids.ts";
import type { ApplicationPlan, Finding, Plan } from "../../model/plan.ts";
import { having } from "../../model/rule.ts";
import { unique } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Exclusion } from "../core/events.ts";
import { exclusionSchema } from "../core/events.ts";

export const acceptanceSchema = z.object({
  /** The version of the ids in `blockers`. Version 1 hashed a finding's wording, and matches no finding of today. */
  version: z.union([z.literal(1), z.literal(2)]),
  by: z.string(),
  reason: z.string(),
  /** The head commit whose review they read. */
  commit: z.string(),
  blockers: z.array(z.string()),
  exclusions: z.array(exclusionSchema).optional(),
});

export type Acceptance = z.infer<typeof acceptanceSchema>;

/** One reason not to merge: an error, or a part of the change that was not checked. */
export interface Blocker {
  id: string;
  /** The error's id. */
  finding?: string;
  rule?: string;
  /** Absent for what belongs to no one Application. */
  application?: string;
  environment?: string;
  /** Set where the change moves the Application out of this environment. */
  previousEnvironment?: string;
  /**
   * The manifests behind it were not seen. A later commit could change them unnoticed, so an acceptance holds for one
   * commit.
   */
  hidesManifests: boolean;
  accepted?: Acceptance;
}

export interface GateRules {
  blockIncomplete: boolean;
  acceptances: readonly Acceptance[];
  /** The pull request's head commit. */
  commit: string;
}

function errorsOf(findings: Finding[], owner?: ApplicationPlan): Blocker[] {
  const { instance = "", name = "", environment, previousEnvironment } = owner ?? {};
  // An error of no one Application, such as a conflict or an unreadable file, stopped the search for them.
  const hidesManifests = !owner || !wasSeen(owner);
  return findings
    .filter(({ severity }) => severity === "error")
    .map(({ id, rule }) => ({
      id: keyOf("error", instance, name, id),
      finding: id,
      rule,
      application: owner?.name,
      environment,
      previousEnvironment,
      hidesManifests,
    }));
}

function wasSeen({ checked, findings }: ApplicationPlan): boolean {
  return checked === "fully" && !findings.some(having("no-manifests"));
}

function gapsOf(plan: Plan): Blocker[] {
  const gaps: Blocker[] = plan.applications
    .filter(({ checked }) => checked !== "fully")
    .map(({ instance, name, environment, previousEnvironment }) => ({
      id: keyOf("unchecked", instance, name),
      application: name,
      environment,
      previousEnvironment,
      hidesManifests: true,
    }));
  if (!plan.incomplete && plan.verdict !== "incomplete") return gaps;
  const ids = plan.findings.filter(({ severity }) => severity !== "note").map(({ id }) => id);
  // The blocker for the whole plan gets an environment only if every gap lies in known Applications of that one.
  const [environment, another] = unique(gaps.flatMap(environmentsOf));
  const isConfined = another === undefined && plan.ledger.gaps.every(({ applications }) => applications.length > 0);
  return [
    ...gaps,
    { id: keyOf("unchecked", ...ids), environment: isConfined ? environment : undefined, hidesManifests: true },
  ];
}

/**
 * Whether an exclusion covers a blocker. One with unseen manifests matches any rule, and one with no environment any
 * environment.
 */
export function excludes({ environments, rules }: Exclusion, blocker: Blocker): boolean {
  const fits = (globs: string[] | undefined, value: string | undefined): boolean =>
    globs === undefined || value === undefined || globs.some((glob) => matchesGlob(glob, value));
  const isThere = environmentsOf(blocker).some((environment) => fits(environments, environment));
  return isThere && fits(rules, blocker.hidesManifests ? undefined : blocker.rule);
}

export function blockersOf(plan: Plan, { blockIncomplete, acceptances, commit }: GateRules): Blocker[] {
  const blockers = [
    ...errorsOf(plan.findings),
    ...plan.applications.flatMap((application) => errorsOf(application.findings, application)),
    ...(blockIncomplete ? gapsOf(plan) : []),
  ];
  const tests = acceptances.map((acceptance) => {
    const ids = new Set(acceptance.blockers);
    const covers = (blocker: Blocker): boolean =>
      ids.has(blocker.id) &&
      (!blocker.hidesManifests || acceptance.commit === commit) &&
      !acceptance.exclusions?.some((exclusion) => excludes(exclusion, blocker));
    return { acceptance, covers };
  });
  return blockers.map((blocker) => ({ ...blocker, accepted: tests.find(({ covers }) => covers(blocker))?.acceptance }));
}
