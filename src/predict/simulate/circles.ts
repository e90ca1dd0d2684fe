import { type LiveApplication, objectOfLive } from "../../model/argocd/live.ts";
import { applicationId } from "../../model/ids.ts";
import {
  type ApplicationInput,
  type ApplicationVersion,
  type Inputs,
  SIDES,
  type Side,
} from "../../model/inputs/inputs.ts";
import { stringAt } from "../../model/json.ts";
import type { Place } from "../../model/kube/reach.ts";
import { objectPlace, placeKey } from "../../model/kube/reach.ts";
import { groupKind } from "../../model/kube/ref.ts";
import { getOrCreate, groupBy } from "../../util/group.ts";
import { NAMESPACE } from "../cluster/api/kind-names.ts";
import { contentOf, Manifest } from "../cluster/api/manifest.ts";
import { passedOnBy, reachOf } from "../cluster/reach.ts";
import { trackedOwnerOf } from "./observe.ts";

/** What is rendered, and where it goes. */
interface Placements {
  inputs: Inputs;
  clusterKey(input: ApplicationInput, version: ApplicationVersion): string;
  targetsOf(input: ApplicationInput, version: ApplicationVersion, side: Side): { targets: Manifest[] };
}

const ACTS_ON_INSTANCE = /^argoproj\.io\/(Application|ApplicationSet|AppProject)$/;

/** The places that one Application touches: in its clusters, and in Argo CD itself. */
interface Footprint {
  /** Two Applications that write the same place share a circle. */
  writes: Set<string>;
  /** The places that it writes, but that join it only to their readers, and not to other writers. */
  offers: Set<string>;
  reads: Set<string>;
}

const applicationPlace = (id: string): string => `application ${id}`;
const instancePlace = ({ instance }: ApplicationInput): string => `instance ${instance}`;

/** Any commit may sync one that has drifted, or whose render is never the same twice. */
function isChanging({ selection, head, live }: ApplicationInput): boolean {
  const varies = head?.renders.head?.status === "rendered" && head.renders.head.unstable.length > 0;
  return selection === "affected" || selection === "pinned" || varies || live?.checked === true;
}

export function isRendered({ base, head }: ApplicationInput): boolean {
  return SIDES.some((side) => base?.renders[side] || head?.renders[side]);
}

/** Until a parent delivers a new spec, the old one deploys the new files. */
function manifestsOf(catalog: Placements, input: ApplicationInput, version: ApplicationVersion): Manifest[] {
  const own = version === input.base ? "base" : "head";
  return (version.parent ? SIDES : ([own] as const)).flatMap((side) => catalog.targetsOf(input, version, side).targets);
}

/** The cluster can hold objects that no manifest tells of, and objects that another Application has marked. */
function liveContentsOf({ object, resources, nodes, unmanaged = [] }: LiveApplication): {
  manifests: Manifest[];
  places: Place[];
  owners: string[];
} {
  const manifests = resources.flatMap((resource) => {
    const raw = objectOfLive(resource);
    return raw
      ? new Manifest({ ref: resource.ref, apiVersion: stringAt(raw, "apiVersion") ?? "" }, contentOf(raw))
      : [];
  });
  const refs = [...[...resources, ...nodes].map(({ ref }) => ref), ...unmanaged];
  const namespaces = [
    object.spec.destination.namespace,
    ...refs.flatMap(({ group, kind, name }) => (groupKind({ group, kind }) === NAMESPACE ? name : [])),
  ];
  return {
    manifests,
    places: [...namespaces.map((name): Place => ({ type: "namespace", name })), ...refs.map(objectPlace)],
    owners: manifests.flatMap((manifest) => trackedOwnerOf(manifest.object) ?? []),
  };
}

/** The members of a set are compared when their ignore rules change. */
function sharesWithSet({ base, head }: ApplicationInput, { set }: ApplicationVersion): boolean {
  const [before, after] = [base, head].map((one) => JSON.stringify(one?.object.spec.ignoreDifferences ?? []));
  return Boolean(set?.rollout) || (set !== undefined && before !== after);
}

/** It also fills `passedOn`: for each policy's place, the places on which that policy depends. */
function footprintOf(catalog: Placements, input: ApplicationInput, passedOn: Map<string, string[]>): Footprint {
  const writes = new Set([applicationPlace(applicationId(input))]);
  const offers = new Set<string>();
  const reads = new Set([instancePlace(input)]);
  for (const version of SIDES.flatMap((side) => input[side] ?? [])) {
    const cluster = catalog.clusterKey(input, version);
    const keyIn = (place: Place): string => `${cluster} ${placeKey(place)}`;
    writes.add(keyIn({ type: "namespace", name: version.object.spec.destination.namespace }));
    if (version.parent) reads.add(applicationPlace(applicationId({ ...input, name: version.parent })));
    if (sharesWithSet(input, version)) writes.add(`set ${input.instance}/${version.set?.name}`);
    const live = version === input.base && input.live?.checked ? liveContentsOf(input.live) : undefined;
    for (const place of live?.places ?? []) writes.add(keyIn(place));
    for (const name of live?.owners ?? []) reads.add(applicationPlace(applicationId({ ...input, name })));
    for (const manifest of [...manifestsOf(catalog, input, version), ...(live?.manifests ?? [])]) {
      const reach = reachOf(manifest);
      for (const place of reach.writes) (place.type === "kind" ? offers : writes).add(keyIn(place));
      for (const place of reach.reads) reads.add(keyIn(place));
      if (ACTS_ON_INSTANCE.test(manifest.groupKind)) writes.add(instancePlace(input));
      const policy = passedOnBy(manifest);
      for (const place of policy?.writes ?? [])
        getOrCreate(passedOn, keyIn(place), () => []).push(...(policy?.reads ?? []).map(keyIn));
    }
  }
  return { writes, offers, reads };
}

/**
 * Divides the Applications that a change can move into circles. Those of different circles cannot meet, so what
 * happens in one circle is the same whatever happens in the others. When in doubt, two Applications share a circle.
 */
export class Circles {
  /** Each in the order of the inputs. */
  readonly all: ApplicationInput[][];
  readonly #leaders = new Map<ApplicationInput, ApplicationInput>();

  constructor(catalog: Placements) {
    const { applications } = catalog.inputs;
    this.#divide(catalog);
    const members = applications.filter((input) => this.#leaders.has(input));
    this.all = groupBy(members, (input) => this.nameOf(input));
  }

  /** The same for the members of one circle. An Application that is in none has a name of its own. */
  nameOf(input: ApplicationInput): string {
    return applicationId(this.#leaderOf(input));
  }

  /** Whether the change can move it. */
  has(input: ApplicationInput): boolean {
    return this.#leaders.has(input);
  }

  #divide(catalog: Placements): void {
    const seen = catalog.inputs.applications.filter((input) => isChanging(input) || isRendered(input));
    const passedOn = new Map<string, string[]>();
    const footprints = new Map(seen.map((input) => [input, footprintOf(catalog, input, passedOn)]));
    const writers = new Map<string, ApplicationInput[]>();
    const bystanders = new Map<string, ApplicationInput[]>();
    for (const [input, { writes }] of footprints) {
      if (!isChanging(input)) for (const place of writes) getOrCreate(bystanders, place, () => []).push(input);
    }
    // An unchanged Application syncs too if another writes where it does. So `moving` grows during this loop.
    const moving = new Set(seen.filter(isChanging));
    for (const input of moving) {
      if (!this.#leaders.has(input)) this.#leaders.set(input, input);
      for (const place of footprints.get(input)?.writes ?? []) {
        this.#join(input, getOrCreate(writers, place, () => [input])[0] ?? input);
        for (const bystander of bystanders.get(place) ?? []) moving.add(bystander);
        bystanders.delete(place);
      }
      for (const place of footprints.get(input)?.offers ?? []) getOrCreate(writers, place, () => []).push(input);
    }
    for (const input of moving) {
      const own = [...(footprints.get(input)?.reads ?? [])];
      for (const place of own.flatMap((one) => [one, ...(passedOn.get(one) ?? [])])) {
        // These writers now share a circle, so later readers need join only the first.
        const found = writers.get(place) ?? [];
        for (const writer of found) this.#join(input, writer);
        found.splice(1);
      }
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
