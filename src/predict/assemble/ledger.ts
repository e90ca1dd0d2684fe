import type { ApplicationInput, Inputs, Side } from "../../model/inputs/inputs.ts";
import { compareText } from "../../model/json.ts";
import type { Gap, Ledger, PathAccount, SideCoverage } from "../../model/ledger.ts";
import type { ApplicationPlan } from "../../model/plan.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { explainCause } from "../../model/wording/unchecked.ts";
import { groupBy, unique, uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { RuleContext } from "../analysis/rule-context.ts";
import type { RawFinding } from "./qualify.ts";
import { unsupportedCauses } from "./unsupported.ts";

/** What was seen of one Application. */
export interface Coverage {
  id: string;
  base: SideCoverage;
  head: SideCoverage;
  changedPaths: string[];
  /** Why it is not checked in full. */
  gaps: UncheckedCause[];
  checked: ApplicationPlan["checked"];
}

function sideCoverage(input: ApplicationInput, side: Side): SideCoverage {
  const version = input[side];
  if (!version) return "absent";
  const render = version.renders[side];
  if (render?.status === "rendered") return render.partial ? "partly" : "rendered";
  return render?.status === "failed" ? "fails" : "not-rendered";
}

/** A side counts as seen only if it has manifests, or a failure that Argo CD would have too. */
function whyUnseen({ input, renders }: RuleContext, side: Side): UncheckedCause[] {
  const render = renders[side];
  if (!input[side] || render?.status === "rendered" || render?.status === "failed") return [];
  return [render?.cause ?? { kind: "unaccounted" }];
}

/** What is missing from an Application that did render. */
function partialGaps(context: RuleContext, findings: RawFinding[]): UncheckedCause[] {
  const { renders, version } = context;
  const leftOut = [renders.head, renders.base].flatMap(
    (render) => (render?.status === "rendered" && render.partial) || [],
  );
  const hasUnconfirmedError = findings.some(({ qualifiers }) => qualifiers.some(({ type }) => type === "unconfirmed"));
  return [
    ...leftOut,
    ...(context.input.neverBlocks ? [] : unsupportedCauses(context)),
    ...(hasUnconfirmedError && version.unconfirmed ? [version.unconfirmed] : []),
  ];
}

/** Undefined for an Application that follows another revision, which the change does not reach. */
export function coverageOf(
  context: RuleContext,
  findings: RawFinding[],
  notJudged: UncheckedCause[],
): Coverage | undefined {
  const { id, input } = context;
  if (input.selection === "pinned") return undefined;
  const unseen = [...whyUnseen(context, "head"), ...whyUnseen(context, "base")];
  const gaps = uniqueBy(unseen.length ? unseen : [...partialGaps(context, findings), ...notJudged], keyOf);
  return {
    id,
    base: sideCoverage(input, "base"),
    head: sideCoverage(input, "head"),
    changedPaths: input.changedPaths,
    gaps,
    checked: unseen.length ? "no" : gaps.length ? "partly" : "fully",
  };
}

interface Unseen {
  cause: UncheckedCause;
  applications: string[];
  paths: string[];
}

/** The innermost cause, since that is the one that a setting can remove. */
function rootCause(cause: UncheckedCause): UncheckedCause {
  return cause.kind === "left-out" || cause.kind === "not-judged" ? rootCause(cause.cause) : cause;
}

function toGaps(unseen: Unseen[]): Gap[] {
  const explained = unseen.map((one) => ({ ...one, ...explainCause(one.cause) }));
  return groupBy(explained, ({ reason, remedy }) => reason + remedy).map((group) => {
    const [{ cause, reason, remedy, setting, suggestion }] = group;
    return {
      cause: rootCause(cause).kind,
      reason,
      remedy,
      setting,
      suggestion,
      applications: unique(group.flatMap(({ applications }) => applications)).sort(compareText),
      paths: unique(group.flatMap(({ paths }) => paths)).sort(compareText),
    };
  });
}

/** Lists what was seen. Whatever has no account becomes a gap, so nothing passes by being overlooked. */
export function ledgerOf({ changedPaths, paths, problems }: Inputs, coverages: Coverage[]): Ledger {
  const accounts = new Map(paths.map((account) => [account.path, account]));
  const allPaths = changedPaths.map(
    (path): PathAccount => accounts.get(path) ?? { path, status: "unknown", readBy: [], declares: [] },
  );
  const unseen = problems.flatMap((problem): Unseen[] => {
    if (problem.kind === "merge-conflict")
      return [{ cause: { kind: "merge-conflict" }, applications: [], paths: changedPaths }];
    if (problem.kind === "rego-not-run" || problem.kind === "neighbour-unseen")
      return [{ cause: problem.cause, applications: [], paths: [] }];
    return problem.kind === "unknown-applications"
      ? [{ cause: problem.cause, applications: [], paths: problem.paths }]
      : [];
  });
  const explained = new Set(unseen.flatMap((one) => one.paths));
  const overlooked = allPaths.filter(({ path, status }) => status === "unknown" && !explained.has(path));
  if (overlooked.length)
    unseen.push({ cause: { kind: "unaccounted" }, applications: [], paths: overlooked.map(({ path }) => path) });
  const sorted = coverages.toSorted((a, b) => compareText(a.id, b.id));
  const inApplications = sorted.flatMap(({ id, gaps, changedPaths: read }) =>
    gaps.map((cause) => ({ cause, applications: [id], paths: read })),
  );
  return {
    paths: allPaths,
    applications: sorted.map(({ id, base, head }) => ({ id, base, head })),
    gaps: toGaps([...unseen, ...inApplications]),
  };
}
