import { closest } from "fastest-levenshtein";
import type { Inputs } from "../model/inputs.ts";
import { compareText } from "../model/json.ts";
import type { ApplicationPlan, Plan } from "../model/plan.ts";
import { code, list } from "../model/prose.ts";
import { Differ } from "./diff/patch.ts";
import { applicationPlanOf } from "./review/application.ts";
import { findingsOf, problemFinding } from "./review/findings.ts";
import { conclude } from "./review/policy.ts";
import type { Review } from "./review/review.ts";
import { reviewsOf } from "./review/reviews.ts";
import { isSpecChanged } from "./review/root.ts";
import { rules } from "./rules/index.ts";
import { type Catalog, idOf } from "./sync/catalog.ts";
import { matchesGlob } from "./sync/glob.ts";
import { seedWorld } from "./sync/seed.ts";

function kindsWithoutSchema({ changes, after }: Review): string[] {
  return changes.flatMap((change) =>
    change.after && !after.typeOf(change.after) && !after.facts.api.whyUnserved(change.after)
      ? change.after.ref.kind
      : [],
  );
}

/** Its files changed, and nothing came of it. */
function isQuiet({ diffs, findings, sync, checked, charts, live }: ApplicationPlan): boolean {
  const isIdle = sync.trigger === "none" && sync.outcome === "succeeds" && !sync.resources.length;
  return isIdle && checked === "fully" && [diffs, findings, charts, live?.drift ?? []].every((items) => !items.length);
}

/** The plan before the team's severities and silences. */
export function draft(catalog: Catalog): Plan {
  const { inputs } = catalog;
  const differ = new Differ();
  const applications = new Map<string, ApplicationPlan>();
  const keptSpecs = new Set<string>();
  const unknownKinds = new Set<string>();
  for (const review of reviewsOf(catalog, seedWorld(catalog))) {
    if (!isSpecChanged(review)) keptSpecs.add(review.id);
    applications.set(review.id, applicationPlanOf(review, findingsOf(review), differ));
    for (const kind of kindsWithoutSchema(review)) unknownKinds.add(code(kind));
  }
  const findings: Plan["findings"] = [];
  for (const problem of inputs.problems) {
    const owner = problem.application && applications.get(idOf(problem.application));
    (owner?.findings ?? findings).push(problemFinding(problem));
  }
  for (const [id, application] of applications) if (keptSpecs.has(id) && isQuiet(application)) applications.delete(id);
  const hasGaps =
    inputs.problems.some(({ kind }) => kind === "not-checked") ||
    [...applications.values()].some(({ checked }) => checked !== "fully");
  const unknown = `Schemas and immutable fields were not checked for ${list([...unknownKinds].sort(), 5)}: no CRD was among the rendered manifests.`;
  return {
    schemaVersion: 1,
    verdict: "incomplete",
    targetBranch: inputs.repository.targetBranch,
    commits: inputs.commits,
    applications: [...applications].sort(([a], [b]) => compareText(a, b)).map(([, application]) => application),
    findings,
    assumptions: [...inputs.assumptions, ...(unknownKinds.size ? [unknown] : [])],
    silenced: [],
    incomplete: hasGaps,
  };
}

export function finish(plan: Plan, { config }: Inputs): Plan {
  const ids = rules.map(({ id }) => id);
  const named = [...Object.keys(config.rules), ...config.silence.map(({ rule }) => rule)];
  const misspelt = named
    .filter((pattern) => !ids.some((id) => matchesGlob(pattern, id)))
    .map(
      (id) =>
        `The configuration names a rule ${code(id)}, which does not exist. Did you mean ${code(closest(id, ids))}?`,
    );
  return conclude(
    { ...plan, assumptions: [...plan.assumptions, ...misspelt] },
    config,
    new Map(rules.map(({ id, severity }) => [id, severity])),
  );
}
