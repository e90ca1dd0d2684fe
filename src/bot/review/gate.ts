import { z } from "zod";
import type { ApplicationPlan, Finding, Plan } from "../../model/plan.ts";
import { keyOf } from "../../util/hash.ts";

export const acceptanceSchema = z.object({
  /** The version of the ids in `blockers`. Version 1 hashed a finding's wording, and matches no finding of today. */
  version: z.union([z.literal(1), z.literal(2)]),
  by: z.string(),
  reason: z.string(),
  /** The head commit whose review they read. */
  commit: z.string(),
  blockers: z.array(z.string()),
});

export type Acceptance = z.infer<typeof acceptanceSchema>;

/** One reason not to merge: an error, or a part of the change that was not checked. */
export interface Blocker {
  id: string;
  /** The error's id. */
  finding?: string;
  /** Manifests lie unseen behind it. A later commit could do anything there, so an acceptance holds for one commit. */
  hidesManifests: boolean;
  accepted?: Acceptance;
}

export interface GateRules {
  blockIncomplete: boolean;
  acceptances: readonly Acceptance[];
  /** The pull request's head commit. */
  commit: string;
}

/** The rules that say that an Application has no manifests to look at. */
const RENDER_RULES = ["render-failed", "revision-missing", "invalid-file"];

function errorsOf(findings: Finding[], { instance, name }: ApplicationName, hidesManifests: boolean): Blocker[] {
  return findings
    .filter(({ severity }) => severity === "error")
    .map(({ id }) => ({ id: keyOf("error", instance, name, id), finding: id, hidesManifests }));
}

type ApplicationName = Pick<ApplicationPlan, "instance" | "name">;

function wasSeen({ checked, findings }: ApplicationPlan): boolean {
  return checked === "fully" && !findings.some(({ rule }) => RENDER_RULES.includes(rule));
}

function gapsOf(plan: Plan): Blocker[] {
  const ids = plan.applications
    .filter(({ checked }) => checked !== "fully")
    .map(({ instance, name }) => keyOf("unchecked", instance, name));
  if (plan.incomplete || plan.verdict === "incomplete") {
    ids.push(keyOf("unchecked", ...plan.findings.filter(({ severity }) => severity !== "note").map(({ id }) => id)));
  }
  return ids.map((id) => ({ id, hidesManifests: true }));
}

export function blockersOf(plan: Plan, { blockIncomplete, acceptances, commit }: GateRules): Blocker[] {
  const blockers = [
    // An error of no one Application, such as a conflict or an unreadable file, stopped the search for them.
    ...errorsOf(plan.findings, { instance: "", name: "" }, true),
    ...plan.applications.flatMap((application) => errorsOf(application.findings, application, !wasSeen(application))),
    ...(blockIncomplete ? gapsOf(plan) : []),
  ];
  const covered = acceptances.map((acceptance) => ({ acceptance, ids: new Set(acceptance.blockers) }));
  return blockers.map((blocker) => ({
    ...blocker,
    accepted: covered.find(
      ({ acceptance, ids }) => ids.has(blocker.id) && (!blocker.hidesManifests || acceptance.commit === commit),
    )?.acceptance,
  }));
}
