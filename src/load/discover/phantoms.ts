import { causeOf } from "../../io/errors.ts";
import type { Sides } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import { groupBy } from "../../util/group.ts";
import type { Repos } from "../open/repos.ts";
import type { FoundApplication, Provenance, RootContents, UnresolvedSource } from "./found.ts";
import { sameApplication } from "./instances.ts";
import { withoutPlaceholderCharts } from "./placeholder-charts.ts";
import type { Root } from "./roots.ts";
import { isUnder } from "./roots.ts";
import type { Scan } from "./scan/scan.ts";
import { looksRetired } from "./scan/scan.ts";

function objectsOf({ applications, projects, sets, unresolved }: RootContents): Provenance[] {
  return [...applications, ...projects, ...sets, ...unresolved];
}

/** `Kind name`. An Application that a set generates goes by its set. */
function ownName({ owners }: Provenance): string {
  return owners.at(-1) ?? "";
}

function isFoundByScan({ configured, external }: Root): boolean {
  return !configured && !external;
}

/** Takes out the objects that `isPhantom` picks among those that scanned roots hold themselves, with all their children. */
function without(roots: RootContents[], isPhantom: (object: Provenance) => boolean): RootContents[] {
  const isKept = (object: Provenance): boolean =>
    object.parent ? isKept(object.parent) : !isFoundByScan(object.root) || !isPhantom(object);
  return roots.flatMap((contents) => {
    const objects = objectsOf(contents);
    if (objects.every(isKept)) return contents;
    if (!objects.some(isKept)) return [];
    return {
      ...contents,
      applications: contents.applications.filter(isKept),
      projects: contents.projects.filter(isKept),
      sets: contents.sets.filter(isKept),
      unresolved: contents.unresolved.filter(isKept),
    };
  });
}

function parentsByChild(roots: RootContents[]): Map<string, FoundApplication> {
  return new Map(
    roots.flatMap(objectsOf).flatMap((object) => (object.parent ? [[ownName(object), object.parent] as const] : [])),
  );
}

/** A copy in a folder such as `archive` is not applied, if either side declares the same object elsewhere. */
function withoutRetiredCopies(roots: Sides<RootContents[]>): Sides<RootContents[]> {
  const isRetired = ({ root }: Provenance): boolean => isFoundByScan(root) && looksRetired(root.file);
  const inUse = new Set(
    [...roots.base, ...roots.head]
      .flatMap(objectsOf)
      .filter((object) => !isRetired(object))
      .map(ownName),
  );
  return eachSide((side) => without(roots[side], (object) => isRetired(object) && inUse.has(ownName(object))));
}

/**
 * What a parent stops deploying, it deletes, wherever a copy of the manifest lies. A different Application of that
 * name, which a root held before too, belongs to another Argo CD.
 */
function withoutCopiesOfChildren({ base, head }: Sides<RootContents[]>): RootContents[] {
  const children = parentsByChild(base);
  const applications = base.flatMap((contents) => contents.applications);
  const delivered = groupBy(
    applications.filter(({ parent }) => parent),
    ownName,
  );
  const versions = new Map(delivered.map((group) => [ownName(group[0]), group]));
  const isOtherInstance = (found: FoundApplication): boolean =>
    !found.parent && !versions.get(ownName(found))?.some((child) => sameApplication(child, found));
  const place = (object: Provenance): string => `${object.root.id} ${ownName(object)}`;
  const independent = new Set(applications.filter(isOtherInstance).map(place));
  const stillChildren = parentsByChild(head);
  return without(
    head,
    (object) => children.has(ownName(object)) && !stillChildren.has(ownName(object)) && !independent.has(place(object)),
  );
}

/** A manifest that lay in a parent's folder before the parent began to deploy it was switched off, not applied by hand. */
function withoutSwitchedOff({ base, head }: Sides<RootContents[]>): RootContents[] {
  const existing = new Set(base.flatMap(({ applications }) => applications.map(({ object }) => object.metadata.name)));
  const children = parentsByChild(head);
  const rootsAtHead = new Set(head.map(({ root }) => root.id));
  return without(base, (object) => {
    const parent = children.get(ownName(object));
    if (!parent || rootsAtHead.has(object.root.id)) return false;
    // A parent that the change adds adopts Applications that were applied by hand.
    return isUnder(object.root, parent.reads.folders) && existing.has(parent.object.metadata.name);
  });
}

/** A set that matches a known cluster on one side has gained or lost that cluster, and needs no stand-in on the other. */
function withoutNeedlessStandIns(roots: Sides<RootContents[]>): Sides<RootContents[]> {
  const all = [...roots.base, ...roots.head].flatMap(({ sets }) => sets);
  const name = ({ owners }: Provenance): string => owners.slice(1).join();
  const generated = [...roots.base, ...roots.head].flatMap(({ applications }) => applications);
  const matching = new Set(generated.filter(({ set, standIn }) => set && !standIn).map(name));
  const needless = new Set(all.filter((set) => set.standIns.length && matching.has(name(set))).map(name));
  if (!needless.size) return roots;
  const isForStandIn = (source: UnresolvedSource): boolean =>
    needless.has(name(source)) && causeOf(source.error).kind === "unknown-clusters";
  return eachSide((side) =>
    roots[side].map((contents) => ({
      ...contents,
      applications: contents.applications.filter((found) => found.standIn !== "no-match" || !needless.has(name(found))),
      sets: contents.sets.map((set) => (needless.has(name(set)) ? { ...set, standIns: [] } : set)),
      unresolved: contents.unresolved.filter((source) => !isForStandIn(source)),
    })),
  );
}

/** Drops what discovery found in the files, but no Argo CD holds. Telling that takes both sides. */
export function withoutPhantoms(found: Sides<RootContents[]>, scans: Sides<Scan>, repos: Repos): Sides<RootContents[]> {
  const roots = withoutRetiredCopies(withoutPlaceholderCharts(withoutNeedlessStandIns(found), scans, repos));
  return { base: withoutSwitchedOff(roots), head: withoutCopiesOfChildren(roots) };
}
