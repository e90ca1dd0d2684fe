import { formatPath } from "../../../model/path.ts";
import { plural } from "../../../model/prose.ts";
import type { Violation } from "../../cluster/violation.ts";
import { hookJobsIn, isMigration } from "../../review/losses.ts";
import type { Review } from "../../review/review.ts";
import { allNamed, field, named } from "../../review/words.ts";
import type { ObstacleOf } from "../../sync/trace.ts";
import { type Observation, obstacles, SEVERITY_OF } from "../rule.ts";

export function violations(review: Review, ...types: Violation["type"][]): ObstacleOf<"violation">[] {
  return obstacles(review, "violation").filter(({ violation }) => types.includes(violation.type));
}

/** What follows from a refused write, as the end of a sentence. */
export function consequenceOf({ merge }: Review, certainty: keyof typeof SEVERITY_OF): string {
  if (certainty === "old") return "as on the target branch already";
  if (certainty === "likely") return "so the sync may fail";
  if (!merge.operation) return "so Argo CD cannot compare the Application, and nothing syncs";
  const { retries } = merge.operation;
  const repeated = hookJobsIn(merge).filter(isMigration);
  if (!retries) return "so the sync fails";
  const again = repeated.length ? `, and each runs ${allNamed(repeated)} again` : "";
  return `so the sync fails, as ${Number.isFinite(retries) ? `do its ${plural(retries, "retry", "retries")}` : "do its endless retries"}${again}`;
}

export function describeViolation(
  review: Review,
  { resource, violation, certainty }: ObstacleOf<"violation">,
  title: string,
): Observation {
  const shape = violation.path.filter((step) => typeof step === "string").join(".");
  return {
    resource,
    field: formatPath(violation.path, resource.object),
    severity: SEVERITY_OF[certainty],
    title,
    message: `${field(resource, violation.path)} of ${named(resource)} ${violation.detail}, ${consequenceOf(review, certainty)}.`,
    cause: `${certainty} ${resource.ref.kind} ${shape} ${violation.detail}`,
  };
}
