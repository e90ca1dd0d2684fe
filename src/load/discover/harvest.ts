import { SIDES, type Side, type Sides } from "../../model/inputs.ts";
import { bothSides } from "../../model/sides.ts";
import { Memo } from "../../util/memo.ts";
import type { KnownInstance } from "../request.ts";
import type { Session } from "../session.ts";
import { type ClusterEntry, mergeClusters } from "./clusters.ts";
import { Coverage } from "./coverage.ts";
import { type Elsewhere, liveRoots } from "./elsewhere.ts";
import { expand, type Ground } from "./expand.ts";
import type { Harvest } from "./found.ts";
import { DEFAULT_INSTANCE } from "./placement.ts";
import { candidateRoots, isUnder } from "./roots.ts";
import type { Scan } from "./scan.ts";

export interface SideHarvest {
  ground: Ground;
  harvests: Harvest[];
  coverage: Coverage;
}

async function harvestSide(
  side: Side,
  scan: Scan,
  elsewhere: Elsewhere,
  known: readonly KnownInstance[],
  session: Session,
  rendered?: ClusterEntry[],
): Promise<SideHarvest> {
  const { subject, config } = session;
  const scans = [...elsewhere.scans, scan];
  const secrets = [...scans.flatMap(({ clusters }) => clusters), ...(rendered ?? [])];
  const hasNamesakes = new Set(secrets.map(({ name }) => name)).size < secrets.length;
  const near = new Memo<ClusterEntry[]>();
  const ground: Ground = {
    side,
    scan,
    session,
    settings: scans.flatMap(({ settings }) => [...settings.values()].flat()),
    clustersNear: (path) => near.get(hasNamesakes ? path : "", () => mergeClusters(secrets, config, known, path)),
  };
  const own = await candidateRoots(scan, { repoURL: subject.url, targetRevision: subject.targetBranch }, session);
  const coverage = new Coverage();
  const harvests: Harvest[] = [];
  // Plain files first: a chart that one of their Applications deploys is then never rendered with the wrong values.
  for (const isEarly of [true, false]) {
    const roots = [...own, ...elsewhere.roots].filter(
      (root) => (root.content.type === "file" || root.configured === true) === isEarly,
    );
    for (const harvest of await Promise.all(
      roots.filter((root) => !coverage.covers(root)).map((root) => expand(root, ground)),
    )) {
      coverage.add(harvest);
      harvests.push(harvest);
    }
  }
  // Cluster Secrets that only a render shows change what the clusters generator gives.
  const found = coverage.keep(harvests).flatMap(({ clusters }) => clusters);
  const more = found.filter(({ name }) => !secrets.some((secret) => secret.name === name));
  return more.length && !rendered
    ? harvestSide(side, scan, elsewhere, known, session, more)
    : { ground, harvests, coverage };
}

/** A manifest that stays in a parent's folder, while that parent stops or starts deploying it, is not applied by hand. */
function withoutSwitchedOff(harvests: Harvest[], other: Harvest[], side: Side): Harvest[] {
  const here = new Set(harvests.flatMap(({ applications }) => applications.map(({ object }) => object.metadata.name)));
  const delivered = new Map(
    other
      .flatMap(({ applications, projects }) => [...applications, ...projects])
      .flatMap(({ owners, parent }) => (parent ? [[owners.at(-1), parent] as const] : [])),
  );
  const otherRoots = new Set(other.map(({ root }) => root.id));
  return harvests.filter(({ root, applications, projects }) => {
    const top = [...applications, ...projects].filter(({ parent }) => !parent);
    if (root.configured || root.elsewhere || otherRoots.has(root.id) || !top.length) return true;
    return !top.every(({ owners }) => {
      const parent = delivered.get(owners.at(-1));
      // A new parent adopts Applications that exist already.
      return (
        parent && isUnder(root, parent.reads.folders) && (side === "head" || here.has(parent.object.metadata.name))
      );
    });
  });
}

/** The true roots of both sides, each with all that it leads to. */
export async function harvestSides(
  scans: Sides<Scan>,
  elsewhere: Elsewhere,
  known: readonly KnownInstance[],
  session: Session,
): Promise<Sides<SideHarvest>> {
  const isOneTree = scans.base === scans.head;
  const sides = await bothSides((side) => harvestSide(side, scans[side], elsewhere, known, session), isOneTree);
  const inGit = new Set(
    SIDES.flatMap((side) => sides[side].harvests.flatMap(({ applications }) => applications)).map(
      ({ root, object }) => `${root.instance ?? DEFAULT_INSTANCE} ${object.metadata.name}`,
    ),
  );
  const live = liveRoots(
    known,
    (name, instance) => inGit.has(`${instance} ${name}`) || inGit.has(`${DEFAULT_INSTANCE} ${name}`),
    session,
  );
  const kept = await bothSides(async (side) => {
    const { ground, harvests, coverage } = sides[side];
    const fromLive = await Promise.all(live.map((root) => expand(root, ground)));
    for (const harvest of fromLive) coverage.add(harvest);
    return coverage.keep([...harvests, ...fromLive]);
  }, isOneTree);
  return {
    base: { ...sides.base, harvests: withoutSwitchedOff(kept.base, kept.head, "base") },
    head: { ...sides.head, harvests: withoutSwitchedOff(kept.head, kept.base, "head") },
  };
}
