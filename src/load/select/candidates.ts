import { withGlobalProjects } from "../../model/argocd/global-projects.ts";
import type { Settings } from "../../model/argocd/settings.ts";
import { DEFAULT_INSTANCE } from "../../model/config/defaults.ts";
import { applicationId } from "../../model/ids.ts";
import type { ApplicationVersion, Instance, SetMembership, Side, Sides } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import { compareText } from "../../model/json.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { getOrCreate } from "../../util/group.ts";
import { Memo } from "../../util/memo.ts";
import { basisOf } from "../discover/basis.ts";
import { resolveDestination } from "../discover/destination.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { DiscoveredApplication, FoundApplication, Provenance } from "../discover/found.ts";
import { promotedBranch } from "../discover/promotion.ts";
import type { InstanceScope } from "../discover/scan/clusters.ts";
import { repoServerSettings, settingsOf } from "../discover/scan/settings.ts";
import type { Repos } from "../open/repos.ts";
import type { RepoServer } from "../render/core/target.ts";
import type { Candidate } from "./candidate.ts";
import { withEnvironmentsMarked } from "./environments.ts";

/** The name of the Application that deploys an object, if that is a known one of the same instance. */
type ParentFinder = (provenance: Provenance, instance: string, side: Side) => string | undefined;

function parentFinder(applications: DiscoveredApplication[], { instanceOf }: Discovery): ParentFinder {
  const ids = eachSide((side) => new Set(applications.filter((found) => found[side]).map(applicationId)));
  return ({ parent }, instance, side) => {
    if (!parent || instanceOf(parent) !== instance) return undefined;
    const { name } = parent.object.metadata;
    return ids[side].has(applicationId({ instance, name })) ? name : undefined;
  };
}

function scopeOf(instance: string, path: string): InstanceScope {
  return { path, instance: instance === DEFAULT_INSTANCE ? undefined : instance };
}

function repoServerOf(instance: Instance, side: Side, discovery: Discovery): RepoServer {
  const { settings, namespace } = discovery.instance(instance.name, side);
  return {
    ...repoServerSettings(settings),
    version: instance.argocdVersion,
    versionFrom: instance.argocdVersionFrom,
    namespace,
  };
}

function describeInstance(name: string, discovery: Discovery, findParent: ParentFinder): Instance {
  const { version, versionFrom } = discovery.contexts.base.versions.of(scopeOf(name, ""));
  const settings = eachSide((side) => settingsOf(discovery.instance(name, side).settings, version));
  return {
    name,
    argocdVersion: version,
    argocdVersionFrom: versionFrom,
    settings,
    bootstrapped: SIDES.flatMap((side) => discovery.roots[side])
      .filter(({ root }) => discovery.instanceOf({ root, owners: [] }) === name)
      .flatMap(({ others }) => others)
      .concat({ group: "", kind: "Namespace", namespace: "", name: discovery.ownNamespace(name) }),
    projects: eachSide((side) => {
      const { projects } = discovery.instance(name, side);
      const all = projects.map(({ object }) => object);
      return projects.map((project) => ({
        object: withGlobalProjects(project.object, all, settings[side]),
        parent: findParent(project, name, side),
        origin: project.origin,
      }));
    }),
  };
}

function membershipIn(set: SetMembership, { applicationSetPolicy, progressiveSyncs }: Settings): SetMembership {
  return {
    ...set,
    policy: applicationSetPolicy ?? set.policy,
    rollout: progressiveSyncs === false ? undefined : set.rollout,
  };
}

function whyUnconfirmed({ standIn, unconfirmed }: FoundApplication): UncheckedCause | undefined {
  return standIn === "no-clusters" || standIn === "no-match" ? { kind: "unknown-clusters" } : unconfirmed;
}

function promotionOf(declared: FoundApplication, repos: Repos): string | undefined {
  const { unconfirmed } = declared;
  return unconfirmed?.kind === "awaits-promotion" ? unconfirmed.branch : promotedBranch(declared, repos);
}

function describeApplication(
  found: DiscoveredApplication,
  instance: Instance,
  discovery: Discovery,
  findParent: ParentFinder,
  repoServers: Memo<RepoServer>,
): Candidate {
  const versions: Partial<Sides<ApplicationVersion>> = {};
  const destinations: Candidate["destinations"] = {};
  for (const side of SIDES) {
    const declared = found[side];
    if (!declared) continue;
    const { object, origin, set, assumedFor, root } = declared;
    const { repos, clustersFor } = discovery.contexts[side];
    const clusters = clustersFor(scopeOf(instance.name, origin?.path ?? root.file));
    const destination = resolveDestination(
      object,
      assumedFor ?? instance.name,
      clusters,
      repos.config,
      repoServers.get(`${side} ${instance.name}`, () => repoServerOf(instance, side, discovery)),
    );
    destinations[side] = { ...destination, environment: assumedFor ?? destination.environment };
    versions[side] = {
      object,
      origin,
      assumed: assumedFor !== undefined,
      unconfirmed: whyUnconfirmed(declared),
      promotion: promotionOf(declared, repos),
      cluster: destination.cluster,
      renders: {},
      parent: findParent(declared, instance.name, side),
      set: set && membershipIn(set, instance.settings[side]),
    };
  }
  const environment = (destinations.head ?? destinations.base)?.environment ?? instance.name;
  const latest = found.head ?? found.base;
  const previousEnvironment = destinations.base?.environment ?? environment;
  const identity = {
    name: found.name,
    instance: instance.name,
    environment,
    basis: latest ? basisOf(latest) : "found",
    ...(previousEnvironment !== environment && { previousEnvironment }),
  };
  return {
    found,
    destinations,
    input: { ...identity, selection: "untouched", changedPaths: [], ...versions },
    assumesProgressiveSyncs: versions.head?.set?.rollout && instance.settings.head.progressiveSyncs === undefined,
  };
}

/** The discovered and the assumed Applications, sorted, with the instances that they belong to. */
export function listCandidates(
  discovery: Discovery,
  assumed: DiscoveredApplication[],
): { candidates: Candidate[]; instances: Instance[] } {
  const applications = [...discovery.applications, ...assumed].sort(
    (a, b) => compareText(a.instance, b.instance) || compareText(a.name, b.name),
  );
  const findParent = parentFinder(applications, discovery);
  const repoServers = new Memo<RepoServer>();
  const instances = new Map<string, Instance>();
  const instance = (name: string): Instance =>
    getOrCreate(instances, name, () => describeInstance(name, discovery, findParent));
  const candidates = withEnvironmentsMarked(
    applications.map((found) =>
      describeApplication(found, instance(found.instance), discovery, findParent, repoServers),
    ),
  );
  return { candidates, instances: instances.size ? [...instances.values()] : [instance(DEFAULT_INSTANCE)] };
}
