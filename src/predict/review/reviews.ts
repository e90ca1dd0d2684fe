import type { ApplicationInput } from "../../model/inputs.ts";
import { changesOf } from "../diff/changes.ts";
import { type Catalog, idOf } from "../sync/catalog.ts";
import { type Simulation, simulate } from "../sync/simulate.ts";
import { clusterIn, type World } from "../sync/world.ts";
import { courseReader } from "./course.ts";
import type { Review } from "./review.ts";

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

/** Simulates the merge and its revert, and gives a review of each Application that either of them concerns. */
export function* reviewsOf(catalog: Catalog, world: World): Generator<Review> {
  const merge = simulate(catalog, world, "head");
  const [mergeOf, revertOf] = [
    courseReader(catalog, merge),
    courseReader(catalog, simulate(catalog, merge.after, "base")),
  ];
  const otherwiseOf = mayRace(merge)
    ? courseReader(catalog, simulate(catalog, world, "head", "parents-first"))
    : undefined;

  const isLive = catalog.inputs.applications.some(({ live }) => live?.checked);
  const anywayOf = isLive ? courseReader(catalog, simulate(catalog, world, "base")) : undefined;

  function isConcerned(input: ApplicationInput): boolean {
    const id = idOf(input);
    // Its parent never gets as far as creating it. The parent's plan says so.
    if (!input.base && !merge.after.applications.get(id)?.version) return false;
    if (input.selection === "affected" || input.selection === "pinned") return true;
    // One that is always out of sync is synced by every commit, to no effect.
    return Boolean(merge.traces.get(id)?.operations.length) && (!input.live?.checked || mergeOf(id).effects.length > 0);
  }

  for (const input of catalog.inputs.applications.filter(isConcerned)) {
    const [id, version] = [idOf(input), input.head ?? input.base];
    if (!version) continue;
    const key = catalog.clusterKey(input, version);
    const [base, head] = [catalog.targetsOf(input, input.base, "base"), catalog.targetsOf(input, input.head, "head")];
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
      otherwise: otherwiseOf?.(id),
      anyway: input.live?.checked ? anywayOf?.(id) : undefined,
      before: clusterIn(world, key),
      after,
      catalog,
      jq: catalog.jq,
    };
  }
}
