import { applicationId } from "../../model/ids.ts";
import type { ApplicationInput } from "../../model/inputs/inputs.ts";
import { getOrCreate, groupBy } from "../../util/group.ts";
import { Memo, once } from "../../util/memo.ts";
import { isOutsideGeneratePaths } from "../argocd/generate-paths.ts";
import type { Operation } from "../argocd/trace.ts";
import type { ClusterState } from "../cluster/state/cluster.ts";
import { changesOf } from "../diff/changes.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import { type Simulation, simulate } from "../simulate/simulate.ts";
import { clusterIn, type World } from "../simulate/world.ts";
import { CircleView } from "./circle-view.ts";
import { editedTexts } from "./embedded.ts";
import { LinkGraph } from "./links.ts";
import type { RuleContext } from "./rule-context.ts";
import { syncResultReader } from "./sync-result.ts";
import { Users } from "./users.ts";

/** Order can matter only where Applications meet: in an object, in a failure, or in a spec that one hands to another. */
function mayRace({ traces, touched, before }: Simulation, applications: ApplicationInput[]): boolean {
  const operationsOf = (input: ApplicationInput): Operation[] => traces.get(applicationId(input))?.operations ?? [];
  const active = applications.filter((input) => operationsOf(input).length);
  const isEventful = active
    .map(operationsOf)
    .some((all) => all.length > 1 || all.some(({ outcome, retries }) => outcome !== "succeeds" || retries));
  const takesOver = (id: string): boolean =>
    (touched.get(id) ?? []).some(
      ({ cluster, key }) => (clusterIn(before, cluster).get(key)?.stored.tracking?.application ?? id) !== id,
    );
  const usesOldSpec = active.some(
    (input) =>
      input.head &&
      operationsOf(input).some(({ version, trigger }) => version === input.base && trigger !== "deletion"),
  );
  return active.map(applicationId).some(takesOver) || (active.length > 1 && (isEventful || usesOldSpec));
}

/** The Applications for which the order matters. */
function racingIn(catalog: RenderCatalog, merge: Simulation): Set<ApplicationInput> {
  const { applications } = catalog.inputs;
  if (!mayRace(merge, applications)) return new Set();
  const circles = groupBy(applications, (input) => catalog.circles().nameOf(input));
  return new Set(circles.filter((circle) => mayRace(merge, circle)).flat());
}

/** Simulates the merge and its revert, and gives the context of each Application that either of them concerns. */
export function* ruleContexts(catalog: RenderCatalog, world: World): Generator<RuleContext> {
  const merge = simulate(catalog, world, "head");
  const mergeOf = syncResultReader(catalog, merge);
  const revert = simulate(catalog, merge.after, "base");
  const revertOf = syncResultReader(catalog, revert, true);
  const racing = racingIn(catalog, merge);
  const reversedOrderOf = racing.size
    ? syncResultReader(catalog, simulate(catalog, world, "head", "parents-first"))
    : undefined;

  const isLive = catalog.inputs.applications.some(({ live }) => live?.checked);
  const withoutChangeOf = isLive ? syncResultReader(catalog, simulate(catalog, world, "base")) : undefined;

  const graphs = new Map<ClusterState, LinkGraph>();
  function linksIn(state: World, key: string): LinkGraph {
    const cluster = clusterIn(state, key);
    return getOrCreate(graphs, cluster, () => new LinkGraph(cluster));
  }

  const users = new Memo<Users>();

  function isConcerned(input: ApplicationInput): boolean {
    const id = applicationId(input);
    // Its parent never gets as far as creating it. The parent's plan says so.
    if (!input.base && !merge.after.applications.get(id)?.version) return false;
    if (input.selection === "affected" || input.selection === "pinned") return true;
    // Leave out an untouched Application whose sync changes nothing, as one that is always out of sync.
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
    const settings = catalog.settingsOf(input, "head");
    const after = clusterIn(merge.after, key);
    const changes = isComparable ? changesOf(after, base.targets, head.targets) : [];
    yield {
      id,
      input,
      version,
      application: version.object,
      settings,
      renders,
      base,
      head,
      changes,
      editedTexts: once(() => editedTexts(changes)),
      merge: mergeOf(id),
      revert: revertOf(id),
      reversedOrder: racing.has(input) ? reversedOrderOf?.(id) : undefined,
      withoutChange: input.live?.checked ? withoutChangeOf?.(id) : undefined,
      before: clusterIn(world, key),
      after,
      reverted: clusterIn(revert.after, key),
      links: { before: linksIn(world, key), after: linksIn(merge.after, key), reverted: linksIn(revert.after, key) },
      users: users.get(key, () => new Users(after)),
      circle: new CircleView(catalog, input),
      isOutsideGeneratePaths: isOutsideGeneratePaths(version.object, settings.behaviour, catalog.inputs.changedPaths),
      ...catalog.interpreters,
    };
  }
}
