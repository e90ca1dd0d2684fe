import { type ApplicationInput, type ApplicationVersion, type Instance, SIDES, type Side } from "../../model/inputs.ts";
import { code } from "../../model/prose.ts";
import type { Render } from "../../model/render.ts";
import { eachSide } from "../../model/sides.ts";
import type { Discovery, Entry } from "../discover/discover.ts";
import type { FoundApplication, Trail } from "../discover/found.ts";
import { DEFAULT_INSTANCE, type Placement, place } from "../discover/placement.ts";
import { buildOptionsOf, settingsOf } from "../discover/settings.ts";
import { renderApplication } from "../render/render.ts";
import { DEFAULT_ARGOCD, type Session } from "../session.ts";

/** An Application on its way into `Inputs`. */
export interface Candidate {
  entry: Entry;
  input: ApplicationInput;
  placements: Partial<Record<Side, Placement>>;
}

export interface Catalog {
  candidates: Candidate[];
  instances: Instance[];
}

export function catalogOf(entries: Entry[], discovery: Discovery, { config }: Session): Catalog {
  const names = eachSide(
    (side) => new Set(entries.filter((entry) => entry[side]).map(({ name, instance }) => `${instance} ${name}`)),
  );
  const parentOf = ({ parent }: Trail, instance: string, side: Side): string | undefined =>
    parent && names[side].has(`${instance} ${parent.object.metadata.name}`) && discovery.instanceOf(parent) === instance
      ? parent.object.metadata.name
      : undefined;

  const instanceNames = entries.length
    ? [...new Set(entries.map(({ instance }) => instance))].sort()
    : [DEFAULT_INSTANCE];
  const instances = instanceNames.map(
    (name): Instance => ({
      name,
      argocdVersion: config.argocdVersion ?? DEFAULT_ARGOCD,
      settings: eachSide((side) => settingsOf(discovery.instance(name, side).settings)),
      bootstrapped: SIDES.flatMap((side) => discovery.harvests[side])
        .filter(({ root }) => discovery.instanceOf({ root, owners: [] }) === name)
        .flatMap(({ others }) => others),
      projects: eachSide((side) =>
        discovery.instance(name, side).projects.map((project) => ({
          object: project.object,
          parent: parentOf(project, name, side),
          origin: project.origin,
        })),
      ),
    }),
  );
  const byName = new Map(instances.map((instance) => [instance.name, instance]));
  const buildOptions = new Map(
    instanceNames.map((name) => [name, eachSide((side) => buildOptionsOf(discovery.instance(name, side).settings))]),
  );

  const candidates = entries.map((entry): Candidate => {
    const { name, instance } = entry;
    const input: ApplicationInput = { name, instance, environment: "", selection: "untouched", changedPaths: [] };
    const placements: Candidate["placements"] = {};
    for (const side of SIDES) {
      const found = entry[side];
      if (!found) continue;
      const { object, origin, set, assumedFor, root } = found;
      const clusters = discovery.grounds[side].clustersNear(origin?.path ?? root.file);
      const placement = place(object, assumedFor ?? instance, clusters, config, buildOptions.get(instance)?.[side]);
      const policy = byName.get(instance)?.settings[side].applicationSetPolicy;
      const version: ApplicationVersion = {
        object,
        origin,
        assumed: assumedFor !== undefined,
        cluster: placement.cluster,
        renders: {},
      };
      input[side] = {
        ...version,
        parent: parentOf(found, instance, side),
        set: set && { ...set, policy: policy ?? set.policy },
      };
      input.environment = assumedFor ?? placement.environment;
      placements[side] = placement;
    }
    return { entry, input, placements };
  });
  return { candidates, instances };
}

function excused(render: Render, { standIn }: FoundApplication): Render {
  if (render.status !== "failed" || !standIn) return render;
  const remedy = `List the clusters in ${code(".syncplan.yaml")}; ${code("syncplan doctor")} drafts them.`;
  return { status: "unchecked", reason: `It does not render for a stand-in cluster. ${remedy} ${render.message}` };
}

/** One side's spec, rendered from one side's files. */
export async function renderCandidate(
  { entry, placements }: Candidate,
  spec: Side,
  files: Side,
  session: Session,
): Promise<Render | undefined> {
  const [found, placement] = [entry[spec], placements[spec]];
  return found && placement && excused(await renderApplication(found.object, files, placement.target, session), found);
}
