import type { Severity } from "./plan.ts";

/** What `explain`, the rule reference and SARIF say about a rule. */
export interface RuleDescription {
  id: string;
  /** The highest that it reports: an old problem or a mere likelihood gets less. */
  severity: Severity;
  summary: string;
  reason: string;
  fix: string;
}
