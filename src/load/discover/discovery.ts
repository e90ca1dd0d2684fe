import { sourcesOf } from "../../model/argocd/application.ts";
import { applicationId } from "../../model/ids.ts";
import type { Side, Sides } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import { compareText } from "../../model/json.ts";
import { getOrCreate } from "../../util/group.ts";
import { Memo } from "../../util/memo.ts";
import type { Repos } from "../open/repos.ts";
import type { DiscoveryContext } from "./context.ts";
import type { ExternalRoots } from "./external-roots.ts";
import type {
  DiscoveredApplication,
  FoundApplication,
  FoundProject,
  Provenance,
  RootContents,
  UnresolvedSource,
} from "./found.ts";
import { projectsFor, settingsFor, withBuiltInFields } from "./instance-contents.ts";
import type { InstanceNamer } from "./instances.ts";
import { instanceNamer } from "./instances.ts";
import type { ArgoCmData } from "./scan/settings.ts";

/** What one side declares for one Argo CD. */
export interface InstanceSide {
  projects: FoundProject[];
  settings: ArgoCmData[];
}

/** Both sides' Applications, matched by name. */
export interface Discovery {
  applications: DiscoveredApplication[];
  contexts: Sides<DiscoveryContext>;
  roots: Sides<RootContents[]>;
  unresolved: Sides<UnresolvedSource[]>;
  unread: ExternalRoots["unread"];
  instanceOf: InstanceNamer;
  instance(name: string, side: Side): InstanceSide;
}

/** Of two declarations of one Application, the first of these tests that tells them apart decides which counts. */
const PRECEDENCE: ((found: FoundApplication) => boolean)[] = [
  function readsTheMerge({ reads }) {
    return reads.paths.length > 0;
  },
  function isDeclaredHere({ root, parent }) {
    return !root.external || Boolean(parent?.reads.paths.length);
  },
  function hasParent({ parent }) {
    return parent !== undefined;
  },
];

function outranks(one: FoundApplication, other: FoundApplication): boolean {
  return PRECEDENCE.find((test) => test(one) !== test(other))?.(one) ?? false;
}

/** An Application from an external root matters only if it uses this repository, or its parent does. */
function concernsThisRepository({ root, parent, reads, object }: FoundApplication, { repositories }: Repos): boolean {
  if (!root.external || reads.paths.length || parent?.reads.paths.length) return true;
  return sourcesOf(object).some(({ repoURL }) => repositories.isOwn(repoURL));
}

function matchByName(found: Sides<FoundApplication[]>, instanceOf: InstanceNamer): DiscoveredApplication[] {
  const namespaces = new Map<string, string>();
  const applications = new Map<string, DiscoveredApplication>();
  for (const side of SIDES) {
    for (const one of found[side]) {
      const instance = instanceOf(one);
      const { name: plain, namespace = "argocd" } = one.object.metadata;
      // Argo CD allows one name in several namespaces, and then writes the namespace before it.
      const plainId = applicationId({ instance, name: plain });
      const taken = applications.get(plainId)?.[side] ? namespaces.get(plainId) : undefined;
      const name = taken && taken !== namespace && !one.root.external ? `${namespace}/${plain}` : plain;
      const id = applicationId({ instance, name });
      const application = getOrCreate(applications, id, (): DiscoveredApplication => ({ name, instance }));
      const rival = application[side];
      if (!rival || outranks(one, rival)) application[side] = one;
      if (!rival) namespaces.set(id, namespace);
    }
  }
  return [...applications.values()];
}

/**
 * Tells whether an object of the base side is missing from the head side only because its parent, set or file cannot be
 * followed there. Argo CD leaves such objects as they are.
 */
function hiddenAtHead(
  found: FoundApplication[],
  unresolved: UnresolvedSource[],
  instanceOf: InstanceNamer,
): (provenance: Provenance) => boolean {
  const chain = (provenance: Provenance): string[] =>
    provenance.owners.map((owner) => `${instanceOf(provenance)} ${owner}`);
  const broken = new Set(unresolved.map((source) => chain(source).at(-1)));
  const seen = new Set(found.flatMap(chain));
  // A parent that renders in part hides only the children that it no longer shows.
  return (provenance) =>
    chain(provenance).some((key, index, keys) => broken.has(key) && !seen.has(keys[index + 1] ?? ""));
}

export function compareSides(
  roots: Sides<RootContents[]>,
  contexts: Sides<DiscoveryContext>,
  unread: ExternalRoots["unread"],
): Discovery {
  const found = eachSide((side) =>
    roots[side]
      .flatMap(({ applications }) => applications)
      .filter((one) => concernsThisRepository(one, contexts[side].repos)),
  );
  const unresolved = eachSide((side) =>
    roots[side]
      .flatMap((contents) => contents.unresolved)
      .sort((a, b) => compareText(a.owners.join(), b.owners.join())),
  );
  const instanceOf = instanceNamer([found.base, found.head]);
  const isHidden = hiddenAtHead(found.head, unresolved.head, instanceOf);
  const applications = matchByName(found, instanceOf).map((application) => {
    const { base, head } = application;
    return base && !head && isHidden(base) ? { ...application, head: base } : application;
  });
  const declared = eachSide((side) => roots[side].flatMap(({ projects }) => projects));
  const projects = { base: declared.base, head: [...declared.base.filter(isHidden), ...declared.head] };
  const instances = new Memo<InstanceSide>();
  const instance = (name: string, side: Side): InstanceSide =>
    instances.get(`${side} ${name}`, () => ({
      projects: projectsFor(name, projects[side], instanceOf).map((project) =>
        withBuiltInFields(project, projectsFor(name, projects.base, instanceOf)),
      ),
      settings: settingsFor(name, roots[side], contexts[side], instanceOf),
    }));
  return { applications, contexts, roots, unresolved, unread, instanceOf, instance };
}
