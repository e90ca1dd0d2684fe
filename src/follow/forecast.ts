import * as z from "zod";
import { checklistItemSchema } from "../model/checklist.ts";
import { applicationId } from "../model/ids.ts";
import { isObject } from "../model/json.ts";
import type { PathAccount } from "../model/ledger.ts";
import type { ApplicationPlan, Plan } from "../model/plan.ts";
import { planSchema } from "../model/plan.ts";
import { REVERT_CONSEQUENCES, revertConsequenceSchema, revertStepsSchema } from "../model/revert.ts";
import { having } from "../model/rule.ts";
import { checklistOf, isDeclaration } from "../report/outline/checklist.ts";
import { getOrCreate, unique } from "../util/group.ts";

const { shape: planned } = planSchema.shape.applications.element;

const currentExpectation = z.object({
  name: z.string(),
  instance: z.string(),
  environment: z.string(),
  noEnvironment: planned.noEnvironment,
  removed: z.boolean(),
  /** Nothing in Git declares it, so Argo CD may know it by another name. */
  assumed: z.boolean(),
  trigger: planned.sync.shape.trigger,
  outcome: planned.sync.shape.outcome,
  /** The plan warns that its pods will not start, though the sync succeeds. */
  unhealthy: z.boolean(),
  /** The Applications and ApplicationSets that change among its resources, as `Kind/name`. */
  declares: z.array(z.string()),
  /** Whether anything else of it changes. */
  deploys: z.boolean(),
  revertConsequences: z.array(revertConsequenceSchema),
  revertSteps: revertStepsSchema.optional(),
  // The rest is absent from what release 0.2.0 stored.
  /** The changed paths that make its part of the change. */
  paths: z.array(z.string()).optional(),
  /** The resources that the change edits, as `Kind/name`. */
  touches: z.array(z.string()).optional(),
  /** It deploys a change to an AppProject, which other Applications may need first. */
  editsProject: z.boolean().optional(),
  checklist: z.array(checklistItemSchema).optional(),
});

/** Release 0.2.0 stored only the words of the first consequence. */
function withConsequences(stored: unknown): unknown {
  if (!isObject(stored) || !("revertSummary" in stored)) return stored;
  const { options } = revertConsequenceSchema;
  return {
    ...stored,
    revertConsequences: options.filter((each) => REVERT_CONSEQUENCES[each] === stored.revertSummary),
  };
}

const expectationSchema = z.preprocess(withConsequences, currentExpectation);

/** The part of a plan that is compared with what happens after the merge. It holds no manifest. */
export const forecastSchema = z.object({
  targetBranch: z.string(),
  commits: planSchema.shape.commits,
  /** The repository's other addresses, from its configuration. */
  aliases: z.array(z.string()),
  incomplete: z.boolean(),
  applications: z.array(expectationSchema),
  /** Each changed path, with the environments that it reaches. An inert one bears on no plan. */
  paths: z.array(z.object({ path: z.string(), environments: z.array(z.string()), inert: z.boolean() })),
  /** It changes container images and inert files, and nothing else. Absent from what an earlier release stored. */
  onlyNewImages: z.boolean().optional(),
});

export type Expectation = z.infer<typeof expectationSchema>;
export type Forecast = z.infer<typeof forecastSchema>;

function expectationOf(application: ApplicationPlan, paths: string[] = []): Expectation {
  const { name, instance, environment, change, policy, sync, findings, diffs, goingBack } = application;
  return {
    name,
    instance,
    environment,
    noEnvironment: application.noEnvironment,
    removed: change === "removed",
    assumed: policy.assumed,
    trigger: sync.trigger,
    // The plan did not predict what happens once the earlier, stuck sync is terminated.
    outcome: findings.some(having("held-up")) ? "unknown" : sync.outcome,
    unhealthy: findings.some(having("unhealthy")),
    declares: diffs.filter(isDeclaration).map(({ kind, name }) => `${kind}/${name}`),
    deploys: diffs.length === 0 || !diffs.every(isDeclaration),
    revertConsequences: goingBack.consequences,
    revertSteps: goingBack.steps,
    paths,
    touches: diffs.map(({ kind, name }) => `${kind}/${name}`),
    editsProject: diffs.some(({ kind }) => kind === "AppProject"),
    checklist: checklistOf(application).map(({ item }) => item),
  };
}

function isInert({ status, why }: PathAccount): boolean {
  return status === "inert" && (why === "documentation" || why === "not-a-manifest");
}

function hasOnlyNewImages({ ledger, applications, incomplete }: Plan): boolean {
  return (
    !incomplete &&
    ledger.paths.every((path) => isInert(path) || (path.status === "read" && path.declares.length === 0)) &&
    applications.every(
      ({ change, diffs }) => change === "changed" && diffs.length > 0 && diffs.every(({ imagesOnly }) => imagesOnly),
    )
  );
}

function pathsOf({ ledger, applications }: Plan): Forecast["paths"] {
  const expectations = new Map(applications.map((each) => [applicationId(each), expectationOf(each)]));
  return ledger.paths.map((account) => {
    const { path, readBy, declares } = account;
    const reached = [...readBy, ...declares].flatMap((id) => expectations.get(id) ?? []);
    // An Application that only deploys other Applications adds no environment of its own.
    const environments = unique(reached.filter(({ deploys }) => deploys).map(({ environment }) => environment));
    return { path, environments, inert: isInert(account) };
  });
}

export function forecastOf(plan: Plan, aliases: string[]): Forecast {
  const { targetBranch, commits, incomplete, applications, ledger } = plan;
  const paths = new Map<string, string[]>();
  for (const { path, readBy, declares } of ledger.paths)
    for (const id of unique([...readBy, ...declares])) getOrCreate(paths, id, () => []).push(path);
  return {
    targetBranch,
    commits,
    aliases,
    incomplete,
    applications: applications.map((each) => expectationOf(each, paths.get(applicationId(each)))),
    paths: pathsOf(plan),
    onlyNewImages: hasOnlyNewImages(plan),
  };
}

/** Whether the merge makes Argo CD do anything that could be watched. */
export function isFollowed({ assumed, trigger, outcome }: Expectation): boolean {
  return !assumed && (trigger !== "none" || outcome !== "succeeds");
}
