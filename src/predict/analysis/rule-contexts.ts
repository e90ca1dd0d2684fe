import { applicationId } from "../../model/ids.ts";
import type { ApplicationInput } from "../../model/inputs/inputs.ts";
import { changesOf } from "../diff/changes.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import { type Simulation, simulate } from "../simulate/simulate.ts";
import { clusterIn, type World } from "../simulate/world.ts";
import type { RuleContext } from "./rule-context.ts";
import { syncResultReader } from "./sync-result.ts";

/** Order can matter only where Applications meet: in an object, in a failure, or in a spec that one hands to another. */
function mayRace({ traces, touched, before }: Simulation): boolean {
  const active = [...traces.values()].filter(({ operations }) => operations.length);
  const isEventful = active.some(
    ({ operations }) =>
      operations.length > 1 || operations.some(({ outcome, retries }) => outcome !== "succeeds" || retries),
  );
  const takesOver = ([id, objects]: [string, { cluster: string; key: string }[]]): boolean =>
    objects.some(
      ({ cluster, key }) => (clusterIn(before, cluster).get(key)?.stored.tracking?.application ?? id) !== id,
    );
  const usesOldSpec = [...traces].some(([id, { operations }]) => {
    const { base, head } = before.applications.get(id)?.input ?? {};
    return head && operations.some(({ version, trigger }) => version === base && trigger !== "deletion");
  });
  return [...touched].some(takesOver) || (active.length > 1 && (isEventful || usesOldSpec));
}

/** Simulates the merge and its revert, and gives the context of each Application that either of them concerns. */
export function* ruleContexts(catalog: RenderCatalog, world: World): Generator<RuleContext> {
  const merge = simulate(catalog, world, "head");
  const mergeOf = syncResultReader(catalog, merge);
  const revert = simulate(catalog, merge.after, "base");
  const revertOf = syncResultReader(catalog, revert);
  const reversedOrderOf = mayRace(merge)
    ? syncResultReader(catalog, simulate(catalog, world, "head", "parents-first"))
    : undefined;

  const isLive = catalog.inputs.applications.some(({ live }) => live?.checked);
  const withoutChangeOf = isLive ? syncResultReader(catalog, simulate(catalog, world, "base")) : undefined;

  function isConcerned(input: ApplicationInput): boolean {
    const id = applicationId(input);
    // Its parent never gets as far as creating it. The parent's plan says so.
    if (!input.base && !merge.after.applications.get(id)?.version) return false;
    if (input.selection === "affected" || input.selection === "pinned") return true;
    // One that is always out of sync is synced by every commit, to no effect.
    return Boolean(merge.traces.get(id)?.operations.length) && (!input.live?.checked || mergeOf(id).effects.length > 0);
  }

  for (const input of catalog.inputs.applications.filter(isConcerned)) {
    const id = applicationId(input);
    const version = input.head ?? input.base;
    if (!version) continue;
    const key = catalog.clusterKey(input, version);
    const base = catalog.targetsOf(input, input.base, "base");
    const head = catalog.targetsOf(input, input.head, "head");
    const renders = {
      base: input.base && catalog.renderOf(input, input.base, "base"),
      head: input.head && catalog.renderOf(input, input.head, "head"),
    };
    const isComparable =
      [renders.base, renders.head].every((render) => render?.status !== "unchecked") &&
      renders.head?.status !== "failed";
    const after = clusterIn(merge.after, key);
    yield {
      id,
      input,
      version,
      application: version.object,
      settings: catalog.settingsOf(input, "head"),
      renders,
      base,
      head,
      changes: isComparable ? changesOf(after, base.targets, head.targets) : [],
      merge: mergeOf(id),
      revert: revertOf(id),
      reversedOrder: reversedOrderOf?.(id),
      withoutChange: input.live?.checked ? withoutChangeOf?.(id) : undefined,
      before: clusterIn(world, key),
      after,
      reverted: clusterIn(revert.after, key),
      catalog,
      jq: catalog.jq,
    };
  }
}
