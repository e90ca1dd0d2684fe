import { applicationId } from "../../model/ids.ts";
import type { ApplicationInput, ApplicationVersion, Inputs } from "../../model/inputs/inputs.ts";
import type { Render } from "../../model/inputs/render.ts";
import type { Document } from "../../model/kube/document.ts";
import { revertCommands } from "../../model/revert.ts";
import { uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import { isOutsideGeneratePaths } from "../argocd/generate-paths.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import { isRendered, placeOf } from "../simulate/circles.ts";
import { type Outcomes, outcomesOf } from "./outcomes.ts";

/** How many Applications are simulated at once. It bounds the memory of a plan of thousands. */
const BATCH = 200;

/** Applications that meet no others. Equal keys mean equal outcomes. */
export interface KeyedCircle {
  key: string;
  ids: string[];
}

export interface Reuse {
  circles: KeyedCircle[];
  /** By key. */
  known: ReadonlyMap<string, Outcomes>;
}

const withoutText = ({ hash, origin }: Document): unknown => [hash, origin];

/** The commit of a side changes with every push, and only the commands for going back name it. */
function renderKey(render: Render | undefined, { commits }: Inputs): unknown {
  if (render?.status !== "rendered") return render;
  const sources = render.sources.map((source) =>
    source.follows === "merge" ? { ...source, revision: source.revision === commits.base } : source,
  );
  return { ...render, sources, documents: render.documents.map(withoutText) };
}

function applicationKey(input: ApplicationInput, inputs: Inputs): unknown {
  const versionKey = (version: ApplicationVersion | undefined): unknown =>
    version && {
      ...version,
      renders: [version.renders.base, version.renders.head].map((one) => renderKey(one, inputs)),
    };
  // All that an Application makes of the other files that changed.
  const settings = inputs.instances.find(({ name }) => name === input.instance)?.settings;
  const overlooks = [input.base, input.head].flatMap((one) =>
    [settings?.base, settings?.head].map(
      (side) => one && side && isOutsideGeneratePaths(one.object, side.behaviour, inputs.changedPaths),
    ),
  );
  return { ...input, base: versionKey(input.base), head: versionKey(input.head), overlooks };
}

/** What every circle may look at. */
function surroundingsKey(inputs: Inputs, members: ReadonlySet<ApplicationInput>): string {
  const { repository, config, instances, applications, clusterManifests, now } = inputs;
  const projects = instances.flatMap((instance) => [...instance.projects.base, ...instance.projects.head]);
  const hasWindows = projects.some(({ object }) => object.spec.syncWindows.length > 0);
  return keyOf(
    repository,
    config,
    instances,
    hasWindows && now,
    clusterManifests?.map(({ clusters, documents }) => [clusters, documents.map(withoutText)]),
    applications.flatMap((input) => (input.base ? [[applicationId(input), { ...input.base, renders: null }]] : [])),
    applications.filter((input) => isRendered(input) && !members.has(input)).map((one) => applicationKey(one, inputs)),
  );
}

export function keyedCircles(catalog: RenderCatalog): KeyedCircle[] {
  const { inputs } = catalog;
  const { all } = catalog.circles();
  const surroundings = surroundingsKey(inputs, new Set(all.flat()));
  return all.map((members) => ({
    key: keyOf(
      surroundings,
      members.map((input) => applicationKey(input, inputs)),
    ),
    ids: members.map(applicationId),
  }));
}

function* batchesOf(circles: KeyedCircle[]): Generator<KeyedCircle[]> {
  let batch: KeyedCircle[] = [];
  let size = 0;
  for (const circle of circles) {
    batch.push(circle);
    size += circle.ids.length;
    if (size < BATCH) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length) yield batch;
}

/** Each circle's outcomes, by key. Undefined if something happened outside the circles. */
function predictBatch(
  catalog: RenderCatalog,
  batch: KeyedCircle[],
  all: KeyedCircle[],
): Map<string, Outcomes> | undefined {
  const chosen = new Set(batch);
  const others = all.filter((circle) => !chosen.has(circle)).flatMap(({ ids }) => ids);
  const part = catalog.without(new Set(others));
  const byKey = new Map<string, Outcomes>();
  const byMember = new Map<string | undefined, Outcomes>();
  for (const { key, ids } of batch) {
    const outcomes: Outcomes = { applications: [], unjudged: [] };
    byKey.set(key, outcomes);
    for (const id of ids) byMember.set(id, outcomes);
  }
  for (const outcome of outcomesOf(part, new Map()).applications) {
    const outcomes = byMember.get(applicationId(outcome.plan));
    if (!outcomes) return undefined;
    outcomes.applications.push(withCommands(outcome, undefined));
  }
  for (const [cluster, { unjudged }] of part.facts) {
    for (const { ref, ...left } of unjudged) {
      const outcomes = byMember.get(part.circles().nameAt(placeOf(cluster, ref)));
      if (!outcomes) return undefined;
      outcomes.unjudged = uniqueBy([...outcomes.unjudged, left], keyOf);
    }
  }
  return byKey;
}

type Outcome = Outcomes["applications"][number];

function withCommands(outcome: Outcome, inputs: Inputs | undefined): Outcome {
  const { goingBack } = outcome.plan;
  const change = inputs && { targetBranch: inputs.repository.targetBranch, commits: inputs.commits };
  const commands = change && goingBack.steps ? revertCommands(change, [goingBack.steps]) : [];
  return { ...outcome, plan: { ...outcome.plan, goingBack: { ...goingBack, commands } } };
}

/** Takes the known circles as they are, and predicts the others. `fresh` has those, for later plans. */
export function outcomesWithReuse(
  catalog: RenderCatalog,
  { circles, known }: Reuse,
): { parts: Outcomes[]; fresh: Map<string, Outcomes> } {
  const fresh = new Map<string, Outcomes>();
  for (const batch of batchesOf(circles.filter(({ key }) => !known.has(key)))) {
    const predicted = predictBatch(catalog, batch, circles);
    if (!predicted) return { parts: [outcomesOf(catalog, new Map())], fresh: new Map() };
    for (const [key, outcomes] of predicted) fresh.set(key, outcomes);
  }
  const parts = circles
    .flatMap(({ key }) => known.get(key) ?? fresh.get(key) ?? [])
    .map((part) => ({ ...part, applications: part.applications.map((one) => withCommands(one, catalog.inputs)) }));
  return { parts, fresh };
}
