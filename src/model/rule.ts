import * as z from "zod";

export const severitySchema = z.enum(["error", "warning", "note"]);

export type Severity = z.infer<typeof severitySchema>;

export const ruleTraitSchema = z
  .enum([
    "destroys-data",
    "outage",
    "unhealthy",
    "no-manifests",
    "unseen",
    "may-change",
    "hidden-values",
    "held-up",
    "may-fail",
    "may-resolve",
    "placed",
  ])
  .describe(
    "outage: what a stopped sync leaves broken. unhealthy: pods will not run, though the sync succeeds. no-manifests: nothing was rendered. unseen: a part was not checked. may-change: something may change though no diff shows it. hidden-values: values change that cannot be read. held-up: nothing deploys until a person acts. may-fail: the cluster shows a reason to doubt the sync. may-resolve: it may go away with no new commit. placed: its location is the place to edit, touched or not.",
  );

/** What the rest of syncplan may know about a finding, so that nothing outside a rule names its id. */
export type RuleTrait = z.infer<typeof ruleTraitSchema>;

export function having(trait: RuleTrait): (finding: { traits?: RuleTrait[] }) => boolean {
  return ({ traits }) => traits?.includes(trait) ?? false;
}

/** What `explain`, the rule reference and SARIF say about a rule. */
export interface RuleDescription {
  id: string;
  /** The highest that it reports: an old problem or a mere likelihood gets less. */
  severity: Severity;
  summary: string;
  reason: string;
  fix: string;
}
