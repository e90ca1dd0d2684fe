import { sourcesOf } from "../../model/argocd/application.ts";
import { applicationId } from "../../model/ids.ts";
import type { Side, Sides } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import { compareText } from "../../model/json.ts";
import { getOrCreate, groupBy, unique } from "../../util/group.ts";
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
import { byInstance, projectsFor, settingsFor, withBuiltInFields } from "./instance-contents.ts";
import type { InstanceNamer } from "./instances.ts";
import { instanceNamer } from "./instances.ts";
import { homeOf, ownNamespaceOf, unwatchedBy } from "./namespaces.ts";
import type { ArgoCmData } from "./scan/settings.ts";
import { takesOtherNamespaces } from "./scan/settings.ts";

/** What one side declares for one Argo CD. */
export interface InstanceSide {
  projects: FoundProject[];
  settings: ArgoCmData[];
  /** Argo CD's own namespace. Set only where it takes Applications from others too. */
  namespace?: string;
}

/** Both sides' Applications, matched by name. */
export interface Discovery {
  applications: DiscoveredApplication[];
  /** Those that the change puts where Argo CD does not look. They are missing from `applications`. */
  unwatched: FoundApplication[];
  contexts: Sides<DiscoveryContext>;
  roots: Sides<RootContents[]>;
  unresolved: Sides<UnresolvedSource[]>;
  unread: ExternalRoots["unread"];
  /** Those that another repository declares and that do not use this one. They can only be neighbours. */
  outsiders: DiscoveredApplication[];
  instanceOf: InstanceNamer;
  instance(name: string, side: Side): InstanceSide;
  /** The namespace that an instance runs in. */
  ownNamespace(instance: string): string;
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

/** Argo CD allows one name in several namespaces. Outside its own, it then writes the namespace before the name. */
function matchByName(
  found: Sides<FoundApplication[]>,
  instanceOf: InstanceNamer,
  ownNamespace: (instance: string) => string,
): DiscoveredApplication[] {
  const plainId = (one: FoundApplication): string =>
    applicationId({ instance: instanceOf(one), name: one.object.metadata.name });
  const namespaceOf = (one: FoundApplication): string => one.object.metadata.namespace ?? ownNamespace(instanceOf(one));
  const shared = new Set(
    SIDES.flatMap((side) =>
      groupBy(
        found[side].filter(({ root }) => !root.external || root.external === "live"),
        plainId,
      ),
    )
      .filter((namesakes) => unique(namesakes.map(namespaceOf)).length > 1)
      .map(([first]) => plainId(first)),
  );
  const applications = new Map<string, DiscoveredApplication>();
  for (const side of SIDES) {
    for (const one of found[side]) {
      const instance = instanceOf(one);
      const isQualified = shared.has(plainId(one)) && namespaceOf(one) !== ownNamespace(instance);
      const name = `${isQualified ? `${namespaceOf(one)}/` : ""}${one.object.metadata.name}`;
      const application = getOrCreate(
        applications,
        applicationId({ instance, name }),
        (): DiscoveredApplication => ({ name, instance }),
      );
      const rival = application[side];
      if (!rival || outranks(one, rival)) application[side] = one;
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
  const contentsOf = eachSide((side) => byInstance(roots[side], instanceOf));
  const isHidden = hiddenAtHead(found.head, unresolved.head, instanceOf);
  const declared = eachSide((side) => roots[side].flatMap(({ projects }) => projects));
  const projects = { base: declared.base, head: [...declared.base.filter(isHidden), ...declared.head] };
  const namespaces = new Memo<string>();
  const existingIn = (name: string): FoundApplication[] => found.base.filter((one) => instanceOf(one) === name);
  const ownNamespace = (name: string): string =>
    namespaces.get(name, () => {
      const existing = existingIn(name);
      const applications = existing.length ? existing : found.head.filter((one) => instanceOf(one) === name);
      return ownNamespaceOf(projectsFor(name, projects.head, instanceOf), applications, contexts.head.settings);
    });
  const homes = new Set(found.base.map(homeOf));
  const unwatched = groupBy(
    found.head.filter((one) => !homes.has(homeOf(one))),
    instanceOf,
  ).flatMap((newcomers) => {
    const name = instanceOf(newcomers[0]);
    const settings = settingsFor(name, contentsOf.head(name), contexts.head);
    const own = ownNamespace(name);
    return newcomers.filter(
      unwatchedBy({
        own,
        settings,
        projects: projectsFor(name, projects.head, instanceOf),
        existing: existingIn(name),
      }),
    );
  });
  const watched = { ...found, head: found.head.filter((one) => !unwatched.includes(one)) };
  const applications = matchByName(watched, instanceOf, ownNamespace).map((application) => {
    const { base, head } = application;
    return base && !head && isHidden(base) ? { ...application, head: base } : application;
  });
  const instances = new Memo<InstanceSide>();
  const instance = (name: string, side: Side): InstanceSide =>
    instances.get(`${side} ${name}`, () => {
      const settings = settingsFor(name, contentsOf[side](name), contexts[side]);
      const earlier = projectsFor(name, projects.base, instanceOf);
      const hasNamesakes = applications.some((one) => one.instance === name && one.name.includes("/"));
      return {
        projects: projectsFor(name, projects[side], instanceOf).map((project) => withBuiltInFields(project, earlier)),
        settings,
        namespace: hasNamesakes || takesOtherNamespaces(settings) ? ownNamespace(name) : undefined,
      };
    });
  const own = new Set(applications.map(applicationId));
  const others = roots.base
    .flatMap((contents) => contents.applications)
    .filter((one) => !concernsThisRepository(one, contexts.base.repos));
  const outsiders = matchByName({ base: others, head: others }, instanceOf, ownNamespace).filter(
    (one) => !own.has(applicationId(one)),
  );
  return {
    applications,
    outsiders,
    unwatched,
    contexts,
    roots,
    unresolved,
    unread,
    instanceOf,
    instance,
    ownNamespace,
  };
}
