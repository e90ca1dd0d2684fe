import { formatPath } from "../../../model/path.ts";
import { plural } from "../../../model/prose.ts";
import { hookJobsIn, isMigration } from "../../analysis/losses.ts";
import { quoted } from "../../analysis/objections.ts";
import { type Observation, obstacles, SEVERITY_OF } from "../../analysis/rule.ts";
import type { RuleContext } from "../../analysis/rule-context.ts";
import { allNamed, field, named } from "../../analysis/words.ts";
import type { ObstacleOf } from "../../argocd/trace.ts";
import type { Violation } from "../../cluster/validation/violation.ts";

export function violations(context: RuleContext, ...types: Violation["type"][]): ObstacleOf<"violation">[] {
  return obstacles(context, "violation").filter(({ violation }) => types.includes(violation.type));
}

/** What follows from a refused write, as the end of a sentence. */
export function consequenceOf({ merge }: RuleContext, certainty: keyof typeof SEVERITY_OF): string {
  if (certainty === "old") return "which is already so on the target branch";
  if (certainty === "likely") return "so the sync may fail";
  if (!merge.operation) return "so Argo CD cannot compare the Application, and nothing syncs";
  const { retries } = merge.operation;
  const repeated = hookJobsIn(merge).filter(isMigration);
  if (!retries) return "so the sync fails";
  const again = repeated.length ? `, and each runs ${allNamed(repeated)} again` : "";
  return `so the sync fails, as ${Number.isFinite(retries) ? `do its ${plural(retries, "retry", "retries")}` : "do its endless retries"}${again}`;
}

export function describeViolation(
  context: RuleContext,
  { resource, violation, certainty }: ObstacleOf<"violation">,
  title: string,
  more = "",
): Observation {
  const subject = violation.path.length ? `${field(resource, violation.path)} of ${named(resource)}` : named(resource);
  const quote = violation.objection ? ` ${quoted(violation.objection)}` : "";
  const shape = violation.path.filter((step) => typeof step === "string").join(".");
  return {
    resource,
    field: formatPath(violation.path, resource.object) || undefined,
    key: violation.type,
    severity: SEVERITY_OF[certainty],
    title,
    message: `${subject} ${violation.detail}, ${consequenceOf(context, certainty)}.${more}${quote}`,
    cause: `${certainty} ${resource.ref.kind} ${shape} ${violation.detail}`,
  };
}
