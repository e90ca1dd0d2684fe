import { applicationId } from "../../model/ids.ts";
import type { ApplicationInput, ApplicationVersion, Inputs } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import type { Render } from "../../model/inputs/render.ts";
import type { Document } from "../../model/kube/document.ts";
import { revertCommands } from "../../model/revert.ts";
import { keyOf } from "../../util/hash.ts";
import { isOutsideGeneratePaths } from "../argocd/generate-paths.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";
import { isRendered } from "../simulate/circles.ts";
import type { ApplicationOutcome } from "./outcomes.ts";

/** Applications that meet no others. Equal keys mean equal outcomes. */
export interface KeyedCircle {
  key: string;
  ids: string[];
}

const withoutText = ({ hash, origin }: Document): unknown => [hash, origin];

/**
 * A key for a render, without the commit's id. That changes with every push, and only the revert's commands name it.
 */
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
  // Other changed files affect an Application only through `manifest-generate-paths`, so the key has just that result.
  const settings = inputs.instances.find(({ name }) => name === input.instance)?.settings;
  const overlooks = [input.base, input.head].flatMap((one) =>
    [settings?.base, settings?.head].map(
      (side) => one && side && isOutsideGeneratePaths(one.object, side.behaviour, inputs.changedPaths),
    ),
  );
  const unpinned = SIDES.map((side) => renderKey(input.unpinned?.[side], inputs));
  return { ...input, unpinned, base: versionKey(input.base), head: versionKey(input.head), overlooks };
}

/** A key for the inputs that all circles share. */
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

/** The commands for going back name a commit, so outcomes are kept without them. */
export function withCommands(outcome: ApplicationOutcome, inputs: Inputs | undefined): ApplicationOutcome {
  const { goingBack } = outcome.plan;
  const change = inputs && { targetBranch: inputs.repository.targetBranch, commits: inputs.commits };
  const commands = change && goingBack.steps ? revertCommands(change, [goingBack.steps]) : [];
  return { ...outcome, plan: { ...outcome.plan, goingBack: { ...goingBack, commands } } };
}
