import type { AppProject } from "../../model/argocd/project.ts";
import type { ApplicationInput, ApplicationVersion } from "../../model/inputs/inputs.ts";
import type { Ref } from "../../model/kube/ref.ts";
import type { SyncContext } from "../argocd/context.ts";
import { applicationDenials, type Denial, resourceDenial } from "../argocd/project.ts";
import type { Obstacle } from "../argocd/trace.ts";
import type { RenderCatalog } from "./catalog.ts";
import type { World } from "./world.ts";

export interface Permissions {
  project?: AppProject;
  obstacles: Obstacle[];
  deny: SyncContext["deny"];
}

const keyOf = ({ what, subject }: Denial): string => `${what}:${subject}`;

/** What the project denied on the target branch already. That is taken to work, so it stops nothing. */
function oldDenials(catalog: RenderCatalog, input: ApplicationInput): Set<string> {
  const { base } = input;
  const project = catalog
    .instanceOf(input)
    ?.projects.base.find(({ object }) => object.metadata.name === base?.object.spec.project)?.object;
  if (!base || !project) return new Set();
  const resources = catalog
    .targetsOf(input, base, "base")
    .targets.flatMap(({ ref }) => resourceDenial(project, base, ref) ?? []);
  return new Set([...applicationDenials(project, base, catalog.settingsOf(input, "base")), ...resources].map(keyOf));
}

function permissionsNow(
  catalog: RenderCatalog,
  world: World,
  input: ApplicationInput,
  version: ApplicationVersion,
): Permissions {
  const name = version.object.spec.project;
  const project = version.assumed ? undefined : world.projects.get(`${input.instance}/${name}`);
  if (!project) {
    const isNew = name !== "default" && !version.assumed && !catalog.isProjectKnown(input.instance, name);
    return {
      obstacles: isNew ? [{ type: "project", denial: { what: "project", subject: name }, certainty: "likely" }] : [],
      deny: () => undefined,
    };
  }
  if (project === "removed")
    return {
      obstacles: [{ type: "project", denial: { what: "project", subject: name }, certainty: "certain" }],
      deny: () => undefined,
    };
  const old = oldDenials(catalog, input);
  const known = new Map<string, Denial | undefined>();
  return {
    project,
    obstacles: applicationDenials(project, version, catalog.settingsOf(input, "head")).map((denial) => ({
      type: "project",
      denial,
      certainty: old.has(keyOf(denial)) ? "old" : "certain",
    })),
    deny: (ref) => {
      const key = [ref.group, ref.kind, ref.namespace || `/${ref.name}`].join("/");
      if (!known.has(key)) known.set(key, resourceDenial(project, version, ref));
      const denial = known.get(key);
      return denial && !old.has(keyOf(denial)) ? denial : undefined;
    },
  };
}

/** An operation reads the project again for each step and retry, so `deny` follows one that arrives meanwhile. */
export function permissionsOf(
  catalog: RenderCatalog,
  world: World,
  input: ApplicationInput,
  version: ApplicationVersion,
): Permissions {
  const key = `${input.instance}/${version.object.spec.project}`;
  let project = world.projects.get(key);
  let current = permissionsNow(catalog, world, input, version);
  function deny(ref: Ref): Denial | undefined {
    if (project !== world.projects.get(key)) {
      project = world.projects.get(key);
      current = permissionsNow(catalog, world, input, version);
    }
    return current.deny(ref);
  }
  return { ...current, deny };
}
