import type { ApplicationPlan, Plan, Step } from "../../model/plan.ts";
import { code, list } from "../../model/prose.ts";
import { asScript, revertCommands } from "../../model/revert.ts";
import { groupBy } from "../../util/group.ts";
import { isIdle } from "./counts.ts";
import { placesOf, resourceName, type Where } from "./names.ts";
import type { ReportOptions } from "./options.ts";
import { type Block, commandBlock, type Item, listBlock, merged } from "./section.ts";

const stepStates = { done: "", hangs: "hangs here", fails: "fails here", "not-reached": "not reached" };

export function stepResource(resource: Step["resources"][number]): string {
  const marks = [resource.hook && "hook", resource.prune && "prune", resource.blocks && "blocks"].filter(Boolean);
  return `${resourceName(resource)}${marks.length > 0 ? ` (${marks.join(", ")})` : ""}`;
}

export function blockersFirst(resources: Step["resources"]): Step["resources"] {
  return resources.toSorted((a, b) => Number(!a.blocks) - Number(!b.blocks));
}

export function stepState({ state, mayStop }: Step): string {
  return mayStop ? "may stop here" : stepStates[state];
}

function stepLine(step: Step): string {
  const { phase, wave, resources } = step;
  // A long step is cut short, but never of the resource that stops it.
  const shown = resources.length > 9 ? blockersFirst(resources) : resources;
  return `${phase}, wave ${wave}${stepState(step) && `, ${stepState(step)}`}: ${list(shown.map(stepResource), 8)}`;
}

function appliedBlock({ sync }: ApplicationPlan): Block[] {
  if (sync.outcome !== "fails" && sync.outcome !== "hangs") return [];
  const applied = sync.applied.length > 0 ? list(sync.applied.map(resourceName), 10) : "nothing";
  return [{ type: "text", text: `Already changed when it stops: ${applied}.` }];
}

export function orderItems(applications: ApplicationPlan[], where: Where): Item[] {
  return shared(applications, where, (application) => {
    const { steps } = application.sync;
    if (steps.length === 0) return undefined;
    const order: Block = { type: "list", lines: steps.map(stepLine), ordered: true, steps };
    const { outcome } = application.sync;
    return {
      text: outcome === "succeeds" ? "" : outcome === "unknown" ? "its outcome is unknown." : `it ${outcome}.`,
      blocks: [order, ...appliedBlock(application)],
    };
  });
}

/** For each ApplicationSet that syncs progressively: which of these Applications go in which step. */
export function rolloutItems(applications: ApplicationPlan[], where: Where): Item[] {
  const hits = applications
    .flatMap((application) =>
      application.rollout?.step && !isIdle(application) ? { application, ...application.rollout } : [],
    )
    .sort((a, b) => (a.step ?? 0) - (b.step ?? 0));
  return groupBy(hits, ({ set }) => set).map((group) =>
    merged(group, (some) => {
      const steps = groupBy(some, ({ step }) => String(step)).map(
        (alike) => `step ${alike[0].step} (${where(alike.map(({ application }) => application))})`,
      );
      return {
        text: `ApplicationSet ${code(some[0].set)} syncs ${steps.join(", then ")}`,
        applications: some.map(({ application }) => application),
      };
    }),
  );
}

/** What a revert does to each of `detailed`, and then one script. Git reverts the whole change, so that covers them all. */
export function revertItems(
  plan: Plan,
  detailed: ApplicationPlan[],
  where: Where,
  { canRevert }: ReportOptions,
): Item[] {
  const consequences = shared(detailed, where, ({ goingBack: { summary, effects, commands } }) =>
    effects.length + commands.length > 0 ? { text: summary, blocks: listBlock(effects) } : undefined,
  );
  const applications = plan.applications.filter(({ goingBack }) => goingBack.steps);
  if (consequences.length === 0 || applications.length === 0) return consequences;
  const scriptFor = (some: ApplicationPlan[]): Item => {
    // A stuck sync anywhere would keep the revert from reaching that Application.
    const steps = applications.flatMap((application) => {
      const own = application.goingBack.steps;
      return own && !some.includes(application) ? { ...own, roots: [], after: [] } : (own ?? []);
    });
    const scope = some.length < applications.length ? ` It then syncs ${where(some)} alone.` : "";
    return {
      lead: canRevert
        ? "Once it is merged, comment `/syncplan revert`. Or, in a clone:"
        : "Once it is merged, in a clone:",
      text: `This reverts the whole change, in ${placesOf(applications)}, however it was merged.${scope}`,
      blocks: commandBlock(asScript(revertCommands(plan, steps))),
      applications: some,
    };
  };
  const environments = groupBy(applications, ({ environment }) => environment);
  const script: Item = {
    ...scriptFor(applications),
    parts: environments.length > 1 ? () => environments.map(scriptFor) : undefined,
  };
  // First, so that a comment with little room keeps it.
  return [script, ...consequences];
}

/** One item for all the Applications of which the same is said. */
export function shared(
  applications: ApplicationPlan[],
  where: Where,
  describe: (application: ApplicationPlan) => Pick<Item, "text" | "blocks"> | undefined,
): Item[] {
  const described = applications.map((application) => ({ application, body: describe(application) }));
  // Reports show no namespaces in a sync's steps, so orders that differ only in those count as the same.
  const visible = (key: string, value: unknown): unknown => (key === "namespace" ? undefined : value);
  return groupBy(described, ({ body }) => JSON.stringify(body ?? null, visible)).flatMap((group) => {
    const [{ body }] = group;
    const tell = (alike: ApplicationPlan[]): Item => ({
      text: "",
      ...body,
      lead: `${where(alike)}:`,
      applications: alike,
    });
    const [first, ...others] = group;
    return body ? merged([first.application, ...others.map(({ application }) => application)], tell) : [];
  });
}
