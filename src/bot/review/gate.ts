import { z } from "zod";
import type { Plan } from "../../model/plan.ts";
import { keyOf } from "../../util/hash.ts";

export const acceptanceSchema = z.object({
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
  accepted?: Acceptance;
}

export interface GateRules {
  blockIncomplete: boolean;
  acceptances: readonly Acceptance[];
  /** The pull request's head commit. */
  commit: string;
}

export function blockersOf(plan: Plan, { blockIncomplete, acceptances, commit }: GateRules): Blocker[] {
  const errors = [{ instance: "", name: "", findings: plan.findings }, ...plan.applications].flatMap(
    ({ instance, name, findings }) =>
      findings
        .filter(({ severity }) => severity === "error")
        .map(({ id }): Blocker => ({ id: keyOf("error", instance, name, id), finding: id })),
  );
  const gaps = plan.applications
    .filter(({ checked }) => checked !== "fully")
    .map(({ instance, name }) => keyOf("unchecked", instance, name));
  if (plan.incomplete || plan.verdict === "incomplete") {
    gaps.push(keyOf("unchecked", ...plan.findings.filter(({ severity }) => severity !== "note").map(({ id }) => id)));
  }

  const covered = acceptances.map((acceptance) => ({ acceptance, ids: new Set(acceptance.blockers) }));
  return [...errors, ...(blockIncomplete ? gaps : []).map((id): Blocker => ({ id }))].map((blocker) => ({
    ...blocker,
    // An error is the same error on a later commit. What was not checked may by then be anything.
    accepted: covered.find(
      ({ acceptance, ids }) => ids.has(blocker.id) && (blocker.finding !== undefined || acceptance.commit === commit),
    )?.acceptance,
  }));
}
