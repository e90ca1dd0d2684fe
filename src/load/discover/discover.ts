import { sourcesOf } from "../../model/argocd/application.ts";
import { SIDES, type Side, type Sides } from "../../model/inputs.ts";
import { compareText } from "../../model/json.ts";
import { tryParseYamlDocuments } from "../../model/kube/yaml.ts";
import { bothSides, eachSide } from "../../model/sides.ts";
import { Memo } from "../../util/memo.ts";
import { inlineValues } from "../render/helm/values.ts";
import type { KnownInstance } from "../request.ts";
import type { Session } from "../session.ts";
import { type Elsewhere, rootsElsewhere } from "./elsewhere.ts";
import type { Ground } from "./expand.ts";
import type { FoundApplication, FoundProject, Gap, Harvest, Trail } from "./found.ts";
import { harvestSides } from "./harvest.ts";
import { instanceNamer } from "./instances.ts";
import { checkCount } from "./limit.ts";
import { DEFAULT_INSTANCE } from "./placement.ts";
import { type Facts, scan } from "./scan.ts";
import { type Fragment, fragmentsIn } from "./settings.ts";

/** One Application, as each side declares it. */
export interface Entry extends Partial<Sides<FoundApplication>> {
  name: string;
  instance: string;
}

export interface InstanceSide {
  projects: FoundProject[];
  settings: Fragment[];
}

export interface Discovery {
  entries: Entry[];
  grounds: Sides<Ground>;
  harvests: Sides<Harvest[]>;
  gaps: Sides<Gap[]>;
  unread: Elsewhere["unread"];
  instanceOf(trail: Trail): string;
  instance(name: string, side: Side): InstanceSide;
}

/** Of two declarations of one Application, the higher wins. */
function rank({ root, parent, reads }: FoundApplication): number {
  return (reads.paths.length ? 4 : 0) + (root.elsewhere && !parent?.reads.paths.length ? 0 : 2) + (parent ? 1 : 0);
}

function counts({ root, parent, reads, object }: FoundApplication, { repositories }: Session): boolean {
  if (!root.elsewhere || reads.paths.length || parent?.reads.paths.length) return true;
  return sourcesOf(object).some(({ repoURL }) => repositories.isOwn(repoURL));
}

/** The settings in the files that its Applications and roots read; else in those that no instance claims. */
function settingsFor(
  name: string,
  harvests: Harvest[],
  ground: Ground,
  instanceOf: Discovery["instanceOf"],
): Fragment[] {
  const inFiles = ground.scan.settings;
  const own = harvests.filter(({ root }) => instanceOf({ root, owners: [] }) === name);
  const applications = harvests
    .flatMap((harvest) => harvest.applications)
    .filter((found) => instanceOf(found) === name);
  const paths = inFiles.size
    ? [...own.flatMap(({ reads }) => reads), ...applications.flatMap(({ reads }) => reads.paths)]
    : [];
  const inline = applications
    .flatMap(({ object }) => sourcesOf(object).filter(({ chart, path }) => /argo-?cd/.test(chart ?? path ?? "")))
    .flatMap((source) => tryParseYamlDocuments(inlineValues({ source })).flatMap(fragmentsIn));
  const claimed = [
    ...[...new Set(paths)].flatMap((path) => inFiles.get(path) ?? []),
    ...inline,
    ...own.flatMap(({ settings }) => settings),
  ];
  if (claimed.length) return claimed;
  const named = [...inFiles].filter(([path]) => path.includes(name)).flatMap(([, fragments]) => fragments);
  return named.length ? named : ground.settings;
}

export async function discover(session: Session, known: readonly KnownInstance[] = []): Promise<Discovery> {
  const { trees } = session.subject;
  const facts = new Memo<Promise<Facts | undefined>>();
  const scans = await bothSides(
    (side) => scan(trees[side].files, session.config.ignore, facts),
    trees.base.files === trees.head.files,
  );
  session.declaredPlugins.push(...SIDES.flatMap((side) => scans[side].plugins.map(({ plugin }) => plugin)));
  const elsewhere = await rootsElsewhere(session, facts);
  const sides = await harvestSides(scans, elsewhere, known, session);
  const harvests = eachSide((side) => sides[side].harvests);
  const found = eachSide((side) =>
    harvests[side].flatMap(({ applications }) => applications).filter((one) => counts(one, session)),
  );
  const gaps = eachSide((side) =>
    harvests[side].flatMap((harvest) => harvest.gaps).sort((a, b) => compareText(a.owners.join(), b.owners.join())),
  );
  checkCount(found.head.length, session);

  const instanceOf = instanceNamer([found.base, found.head]);
  const namespaces = new Map<string, string>();
  const entries = new Map<string, Entry>();
  for (const side of SIDES) {
    for (const one of found[side]) {
      const [instance, { name: plain, namespace = "argocd" }] = [instanceOf(one), one.object.metadata];
      // Argo CD allows one name in several namespaces, and then writes the namespace before it.
      const taken = entries.get(`${instance} ${plain}`)?.[side] ? namespaces.get(`${instance} ${plain}`) : undefined;
      const name = taken && taken !== namespace && !one.root.elsewhere ? `${namespace}/${plain}` : plain;
      const entry = entries.get(`${instance} ${name}`) ?? { name, instance };
      const rival = entry[side];
      if (!rival || rank(one) > rank(rival)) entry[side] = one;
      if (!rival) namespaces.set(`${instance} ${name}`, namespace);
      entries.set(`${instance} ${name}`, entry);
    }
  }

  // While a parent, a set or a file is broken, Argo CD leaves what it had made.
  const broken = new Set(gaps.head.map((gap) => `${instanceOf(gap)} ${gap.owners.at(-1)}`));
  // A parent that renders in part hides only what it no longer shows. What it does show speaks for itself.
  const seen = new Set(found.head.flatMap((one) => one.owners.map((owner) => `${instanceOf(one)} ${owner}`)));
  const survives = (trail: Trail): boolean => {
    const keys = trail.owners.map((owner) => `${instanceOf(trail)} ${owner}`);
    return keys.some((key, index) => broken.has(key) && !seen.has(keys[index + 1] ?? ""));
  };
  for (const entry of entries.values()) if (entry.base && !entry.head && survives(entry.base)) entry.head = entry.base;

  const instances = new Memo<InstanceSide>();
  const instance = (name: string, side: Side): InstanceSide =>
    instances.get(`${side} ${name}`, () => {
      const all = (of: Side): FoundProject[] => harvests[of].flatMap(({ projects }) => projects);
      const weight = (project: FoundProject): number =>
        (project.root.elsewhere ? 0 : 2) + (instanceOf(project) === name ? 1 : 0);
      const candidates = [...(side === "head" ? all("base").filter(survives) : []), ...all(side)]
        .filter(
          (project) =>
            [name, DEFAULT_INSTANCE].includes(instanceOf(project)) ||
            (name === DEFAULT_INSTANCE && project.root.elsewhere === "live"),
        )
        .sort((a, b) => weight(a) - weight(b));
      const projects = [...new Map(candidates.map((project) => [project.object.metadata.name, project])).values()];
      projects.sort((a, b) => compareText(a.object.metadata.name, b.object.metadata.name));
      return { projects, settings: settingsFor(name, harvests[side], sides[side].ground, instanceOf) };
    });
  return {
    entries: [...entries.values()],
    grounds: eachSide((side) => sides[side].ground),
    harvests,
    gaps,
    unread: elsewhere.unread,
    instanceOf,
    instance,
  };
}
