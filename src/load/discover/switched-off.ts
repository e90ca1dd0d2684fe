import type { Sides } from "../../model/inputs/inputs.ts";
import { groupBy } from "../../util/group.ts";
import type { FoundApplication, Provenance, RootContents } from "./found.ts";
import { sameApplication } from "./instances.ts";
import type { Root } from "./roots.ts";
import { isUnder } from "./roots.ts";
import type { Scan } from "./scan/scan.ts";

function objectsOf({ applications, projects, sets, unresolved }: RootContents): Provenance[] {
  return [...applications, ...projects, ...sets, ...unresolved];
}

/** `Kind name`. An Application that a set generates goes by its set. */
function ownName({ owners }: Provenance): string {
  return owners.at(-1) ?? "";
}

function isFoundByScan({ basis, external }: Root): boolean {
  return basis === "found" && !external;
}

/**
 * Removes the objects that `isOff` picks, with their children. Only those that a root from the scan declares itself can
 * go.
 */
function without(roots: RootContents[], isOff: (object: Provenance) => boolean): RootContents[] {
  const isKept = (object: Provenance): boolean =>
    object.parent ? isKept(object.parent) : !isFoundByScan(object.root) || !isOff(object);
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

/**
 * Drops loose copies of an Application that a parent stops deploying: the parent deletes it all the same. A different
 * Application of that name, which a root held before too, belongs to another Argo CD and stays.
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

/**
 * Drops from the base side a manifest that its folder's parent only now deploys. It was unused, not applied by hand.
 */
function withoutLaterChildren({ base, head }: Sides<RootContents[]>): RootContents[] {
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

/**
 * Drops from the head side a file that is taken out of a kustomization or a parent. It does not become a root by that.
 */
function withoutUnlisted({ base, head }: Sides<RootContents[]>, before: Scan): RootContents[] {
  const namesBefore = new Set(base.flatMap(objectsOf).map(ownName));
  const readBefore = new Set(
    base.flatMap(({ reads, applications }) => [
      ...reads,
      ...applications.flatMap(({ parent }) => parent?.reads.paths ?? []),
    ]),
  );
  const rootFilesBefore = new Set(base.map(({ root }) => root.file));
  const wasPart = ({ file }: Root): boolean =>
    readBefore.has(file) && before.files.isFile(file) && !rootFilesBefore.has(file);
  return without(head, (object) => wasPart(object.root) && !namesBefore.has(ownName(object)));
}

/** Drops the manifests that look like roots on one side, but that the other side shows to be unused. */
export function withoutSwitchedOff(roots: Sides<RootContents[]>, scans: Sides<Scan>): Sides<RootContents[]> {
  const head = withoutUnlisted({ ...roots, head: withoutCopiesOfChildren(roots) }, scans.base);
  return { base: withoutLaterChildren(roots), head };
}
