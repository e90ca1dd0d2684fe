import { applicationId } from "../../model/ids.ts";
import {
  type ApplicationInput,
  type ApplicationVersion,
  type Inputs,
  SIDES,
  type Side,
} from "../../model/inputs/inputs.ts";
import { groupKind, type Ref } from "../../model/kube/ref.ts";
import { getOrCreate, groupBy } from "../../util/group.ts";
import { CRD, NAMESPACE } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { kindOf } from "../cluster/registry.ts";
import type { ClusterFacts } from "../cluster/state/facts.ts";

/** What is rendered, and where it goes. */
interface Placements {
  inputs: Inputs;
  facts: ReadonlyMap<string, ClusterFacts>;
  clusterKey(input: ApplicationInput, version: ApplicationVersion): string;
  targetsOf(input: ApplicationInput, version: ApplicationVersion, side: Side): { targets: Manifest[] };
}

/** Namespaced, and yet read for objects of every namespace. */
const ACTS_ON_CLUSTER = /^((policies\.)?kyverno\.io\/|acid\.zalan\.do\/OperatorConfiguration$)/;
const ACTS_ON_INSTANCE = /^argoproj\.io\/(Application|ApplicationSet|AppProject)$/;
const WORD = /[a-z0-9][a-z0-9-]*/g;
const WHOLE_CLUSTER = "*";

/** The places that an Application can change, and those that it only looks at. */
interface Footprint {
  writes: Set<string>;
  reads: Set<string>;
}

const applicationPlace = (id: string): string => `application ${id}`;
const instancePlace = ({ instance }: ApplicationInput): string => `instance ${instance}`;

/** Where in its cluster an object has its effect: in one namespace, on one API group, or anywhere. */
export function placeOf(cluster: string, ref: Ref): string {
  const kind = groupKind(ref);
  if (kind === CRD) return `${cluster} group ${ref.name.slice(ref.name.indexOf(".") + 1)}`;
  if (kind === NAMESPACE) return `${cluster} ${ref.name}`;
  return `${cluster} ${ref.namespace && !ACTS_ON_CLUSTER.test(kind) ? ref.namespace : WHOLE_CLUSTER}`;
}

/** What objects of different namespaces compete for. */
function claimsOf(manifest: Manifest): string[] {
  if (manifest.is("/Service")) return manifest.content.mentions("odePort") ? ["node ports"] : [];
  return (kindOf(manifest.ref).routes?.(manifest) ?? []).map(({ host }) => `host ${host}`);
}

/** One whose render is never the same twice is synced by every commit. */
function isChanging({ selection, head }: ApplicationInput): boolean {
  const varies = head?.renders.head?.status === "rendered" && head.renders.head.unstable.length > 0;
  return selection === "affected" || selection === "pinned" || varies;
}

export function isRendered({ base, head }: ApplicationInput): boolean {
  return SIDES.some((side) => base?.renders[side] || head?.renders[side]);
}

/** Until a parent delivers a new spec, the old one deploys the new files. */
function manifestsOf(catalog: Placements, input: ApplicationInput, version: ApplicationVersion): Manifest[] {
  const own = version === input.base ? "base" : "head";
  return (version.parent ? SIDES : ([own] as const)).flatMap((side) => catalog.targetsOf(input, version, side).targets);
}

class Footprints {
  readonly #catalog: Placements;
  readonly #namespaces = new Set<string>();
  readonly #named = new Map<Manifest["content"], string[]>();

  constructor(catalog: Placements, applications: ApplicationInput[]) {
    this.#catalog = catalog;
    for (const input of applications) {
      for (const version of SIDES.flatMap((side) => input[side] ?? [])) {
        this.#namespaces.add(version.object.spec.destination.namespace);
        for (const { ref } of manifestsOf(catalog, input, version))
          this.#namespaces.add(groupKind(ref) === NAMESPACE ? ref.name : ref.namespace);
      }
    }
  }

  of(input: ApplicationInput): Footprint {
    const writes = new Set([applicationPlace(applicationId(input))]);
    const reads = new Set([instancePlace(input)]);
    for (const version of SIDES.flatMap((side) => input[side] ?? [])) {
      const cluster = this.#catalog.clusterKey(input, version);
      writes.add(`${cluster} ${version.object.spec.destination.namespace}`);
      reads.add(`${cluster} ${WHOLE_CLUSTER}`);
      if (version.parent) reads.add(applicationPlace(applicationId({ ...input, name: version.parent })));
      if (version.set?.rollout) writes.add(`rollout ${input.instance}/${version.set.name}`);
      if (this.#hasPolicyParameters(cluster)) writes.add(`${cluster} ${WHOLE_CLUSTER}`);
      for (const manifest of manifestsOf(this.#catalog, input, version)) {
        writes.add(placeOf(cluster, manifest.ref));
        for (const claim of claimsOf(manifest)) writes.add(`${cluster} ${claim}`);
        if (ACTS_ON_INSTANCE.test(groupKind(manifest.ref))) writes.add(instancePlace(input));
        reads.add(`${cluster} group ${manifest.ref.group}`);
        for (const namespace of this.#namespacesNamedIn(manifest)) reads.add(`${cluster} ${namespace}`);
      }
    }
    return { writes, reads };
  }

  /** By text, so that it holds for every kind of reference: whatever reaches into a namespace spells its name. */
  #namespacesNamedIn(manifest: Manifest): string[] {
    if (manifest.is(CRD)) return [];
    return getOrCreate(this.#named, manifest.content, () =>
      (manifest.content.text().match(WORD) ?? []).filter((word) => this.#namespaces.has(word)),
    );
  }

  /** A policy's parameters are ordinary objects of any namespace, and decide what every other may write. */
  #hasPolicyParameters(cluster: string): boolean {
    return this.#catalog.facts.get(cluster)?.hasPolicyParameters === true;
  }
}

/**
 * Divides the Applications that a change can move into circles. Those of different circles cannot meet, so what
 * happens in one circle is the same whatever happens in the others. When in doubt, two Applications share a circle.
 */
export class Circles {
  /** Each in the order of the inputs. */
  readonly all: ApplicationInput[][];
  readonly #leaders = new Map<ApplicationInput, ApplicationInput>();
  readonly #writers = new Map<string, ApplicationInput>();

  constructor(catalog: Placements) {
    const { applications } = catalog.inputs;
    // The live state can hold objects that no manifest tells of.
    const [first] = applications.some(({ live }) => live?.checked) ? applications : [];
    if (first) for (const input of applications) this.#leaders.set(input, first);
    else this.#divide(catalog);
    const members = applications.filter((input) => this.#leaders.has(input));
    this.all = groupBy(members, (input) => this.nameOf(input));
  }

  /** The same for the members of one circle. An Application that is in none has a name of its own. */
  nameOf(input: ApplicationInput): string {
    return applicationId(this.#leaderOf(input));
  }

  /** The circle that writes to a place, if any does. */
  nameAt(place: string): string | undefined {
    const writer = this.#writers.get(place);
    return writer && this.nameOf(writer);
  }

  #divide(catalog: Placements): void {
    const seen = catalog.inputs.applications.filter((input) => isChanging(input) || isRendered(input));
    const reader = new Footprints(catalog, seen);
    const footprints = new Map(seen.map((input) => [input, reader.of(input)]));
    const bystanders = new Map<string, ApplicationInput[]>();
    for (const [input, { writes }] of footprints) {
      if (!isChanging(input)) for (const place of writes) getOrCreate(bystanders, place, () => []).push(input);
    }
    // An unchanged Application syncs too when another writes where it does. The set grows while it is walked.
    const moving = new Set(seen.filter(isChanging));
    for (const input of moving) {
      if (!this.#leaders.has(input)) this.#leaders.set(input, input);
      for (const place of footprints.get(input)?.writes ?? []) {
        this.#join(
          input,
          getOrCreate(this.#writers, place, () => input),
        );
        for (const bystander of bystanders.get(place) ?? []) moving.add(bystander);
        bystanders.delete(place);
      }
    }
    for (const input of moving) {
      for (const place of footprints.get(input)?.reads ?? []) this.#join(input, this.#writers.get(place) ?? input);
    }
  }

  #leaderOf(input: ApplicationInput): ApplicationInput {
    let leader = input;
    for (let next = this.#leaders.get(leader); next && next !== leader; next = this.#leaders.get(leader)) leader = next;
    if (leader !== input) this.#leaders.set(input, leader);
    return leader;
  }

  #join(input: ApplicationInput, other: ApplicationInput): void {
    this.#leaders.set(this.#leaderOf(input), this.#leaderOf(other));
  }
}
