import type { BroughtImage } from "../../model/inputs/images.ts";
import { refKey } from "../../model/kube/ref.ts";
import type { ApplicationPlan } from "../../model/plan.ts";
import { having } from "../../model/rule.ts";
import type { Anyway } from "../analysis/anyway.ts";
import { anywayOf } from "../analysis/anyway.ts";
import { isSpecChanged } from "../analysis/root.ts";
import { ruleContexts } from "../analysis/rule-contexts.ts";
import { Differ } from "../diff/patch.ts";
import { broughtImages } from "../diff/versions.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import { seedWorld } from "../simulate/seed.ts";
import { applicationPlanOf } from "./application.ts";
import type { Checks } from "./checks.ts";
import { WriteRecords } from "./checks.ts";
import { findingsOf } from "./findings.ts";
import { type Coverage, coverageOf } from "./ledger.ts";
import type { RawFinding } from "./qualify.ts";
import { curesOf } from "./qualify.ts";
import { withLater, withPinMoved } from "./unpinned.ts";
import type { Unvalidated } from "./unvalidated.ts";
import { unvalidatedIn } from "./unvalidated.ts";

/** All that a plan needs of one Application's simulation, as plain data. */
export interface ApplicationOutcome {
  plan: ApplicationPlan;
  coverage?: Coverage;
  keepsSpec: boolean;
  /** Set where the change makes no difference to it. */
  anyway?: Pick<Anyway, "what">;
  unvalidated: Unvalidated[];
  broughtImages: BroughtImage[];
  checks: Checks;
  cures: ReturnType<typeof curesOf>;
}

/** Simulates all of the catalog's Applications together, and runs the rules. */
export function outcomesOf(catalog: RenderCatalog, failedCommits: ReadonlyMap<string, string>): ApplicationOutcome[] {
  const differ = new Differ();
  const records = new WriteRecords();
  return Array.from(ruleContexts(catalog, seedWorld(catalog)), (context) => {
    const [all, checks] = records.of(context, () => findingsOf(context, failedCommits));
    const anyway = anywayOf(context);
    // A finding on what would happen without the change is kept only where it stops the change.
    const isOwn = ({ observation: { resource } }: RawFinding): boolean =>
      !resource || !anyway.keys.has(refKey(resource.ref)) || !context.merge.isUnobstructed;
    const found = all.filter(isOwn);
    const coverage = coverageOf(context, found, checks.gaps);
    const moved = withPinMoved(catalog.inputs, context.input);
    const later = moved && outcomesOf(catalog.with(moved), failedCommits)[0]?.plan;
    const plan = withLater(applicationPlanOf(context, found, coverage, differ), later);
    const isDoubted = checks.gaps.length > 0 || plan.findings.some(having("may-fail"));
    const outcome = isDoubted && plan.sync.outcome === "succeeds" ? "unknown" : plan.sync.outcome;
    const resources = plan.sync.resources.filter((ref) => !anyway.keys.has(refKey(ref)));
    return {
      plan: { ...plan, sync: { ...plan.sync, outcome, resources } },
      anyway: anyway.isAll ? { what: anyway.what } : undefined,
      coverage,
      keepsSpec: !isSpecChanged(context),
      unvalidated: unvalidatedIn(context),
      broughtImages: broughtImages(context.changes, context.base.targets),
      checks,
      cures: curesOf(found),
    };
  });
}
