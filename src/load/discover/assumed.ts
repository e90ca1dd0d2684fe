import type { Source } from "../../model/argocd/source.ts";
import { SIDES, type Side } from "../../model/inputs.ts";
import { stringAt } from "../../model/json.ts";
import { joinPath, lineageOf, nameOf, parentOf } from "../../util/paths.ts";
import { readsOf } from "../render/reads.ts";
import type { Session } from "../session.ts";
import type { Discovery, Entry } from "./discover.ts";
import { normalize } from "./generators/params.ts";
import { DEFAULT_INSTANCE } from "./placement.ts";
import { applicationFor } from "./roots.ts";
import type { Scan } from "./scan.ts";
import { type Unit, unitsOf, variantsOf } from "./units.ts";

interface Guess {
  name: string;
  /** Helm's release and namespace do not vary by environment, so that equal changes make equal diffs. */
  release: string;
  environment: string;
  file: string;
  source: Partial<Source>;
}

const GENERIC = /^(overlays?|envs?|environments?|clusters?|kustomize|k8s|kubernetes|deploy(ments?)?|manifests|apps)$/;

async function guessesFor({ type, folder, file }: Unit, scan: Scan, fallback: string): Promise<Guess[]> {
  if (type === "kustomize") {
    const release =
      folder
        .split("/")
        .slice(0, -1)
        .findLast((name) => !GENERIC.test(name)) ?? fallback;
    const environment = nameOf(folder) || DEFAULT_INSTANCE;
    return [{ name: `${release}-${environment}`, release, environment, file, source: { path: folder } }];
  }
  const release = stringAt(await scan.files.object(file), "name") ?? (nameOf(folder) || fallback);
  const variants = variantsOf(scan, folder);
  if (!variants.length)
    return [
      {
        name: release,
        release,
        environment: DEFAULT_INSTANCE,
        file,
        source: { path: folder, helm: { releaseName: release } },
      },
    ];
  return variants.map(({ name, valueFile }) => ({
    name: `${release}-${name}`,
    release,
    environment: name,
    file: joinPath(folder, valueFile),
    source: { path: folder, helm: { releaseName: release, valueFiles: [valueFile] } },
  }));
}

/** Every path that a known Application or root reads, on either side. */
export function claimedPaths({ entries, harvests }: Discovery): Set<string> {
  const claimed = new Set<string>();
  for (const side of SIDES) {
    const ofRoots = harvests[side]
      .filter(({ applications, projects, gaps }) => applications.length + projects.length + gaps.length)
      .map(({ reads }) => reads);
    const ofApplications = entries.flatMap((entry) =>
      entry[side] ? [entry[side].reads.paths, entry[side].reads.pinned] : [],
    );
    for (const paths of [...ofRoots, ...ofApplications]) for (const path of paths) claimed.add(path);
  }
  return claimed;
}

export function usesThisRepository({ entries }: Discovery): boolean {
  return entries.some((entry) =>
    SIDES.some((side) => entry[side]?.reads.paths.length || entry[side]?.reads.pinned.length),
  );
}

/**
 * Stand-ins for the charts, overlays and folders of manifests that no known Application reads: one for each values file
 * or overlay. `folders` are those of plain manifests to include.
 */
export async function assumedEntries(
  discovery: Discovery,
  folders: readonly string[],
  session: Session,
): Promise<Entry[]> {
  const { subject } = session;
  const claimed = claimedPaths(discovery);
  const isClaimed = (file: string): boolean => lineageOf(file).some((path) => claimed.has(path));
  const fallback = nameOf(subject.ids[0] ?? "") || "app";
  const taken = new Set(discovery.entries.map(({ name }) => name));
  const entries = new Map<string, Entry>();

  const guesses = async (side: Side): Promise<Guess[]> => {
    const { scan } = discovery.grounds[side];
    const free = (await unitsOf(scan, session)).units.filter(({ file }) => !isClaimed(file));
    const plain = folders
      .filter((path) => scan.files.isFolder(path))
      .map((path) => {
        const environment = nameOf(path) || DEFAULT_INSTANCE;
        return {
          name: `${nameOf(parentOf(path)) || fallback}-${environment}`,
          release: fallback,
          environment,
          file: path,
          source: { path },
        };
      });
    return [...(await Promise.all(free.map((unit) => guessesFor(unit, scan, fallback)))).flat(), ...plain];
  };
  for (const side of SIDES) {
    for (const { name: wanted, release, environment, file, source } of await guesses(side)) {
      const key = JSON.stringify([source.path, environment]);
      const name =
        entries.get(key)?.name ?? normalize(taken.has(normalize(wanted)) ? `${source.path}-${environment}` : wanted);
      const object = applicationFor(name, normalize(release), {
        ...source,
        repoURL: subject.url,
        targetRevision: subject.targetBranch,
      });
      object.spec.destination = { name: environment, namespace: object.spec.destination.namespace };
      object.spec.syncPolicy = { automated: { prune: true }, syncOptions: ["CreateNamespace=true"] };
      const root = { id: key, file, content: { type: "build", application: object } } as const;
      const found = {
        root,
        owners: [key],
        origin: { path: file },
        object,
        assumedFor: environment,
        reads: await readsOf(object, side, session),
      };
      taken.add(name);
      entries.set(key, { name, instance: DEFAULT_INSTANCE, ...entries.get(key), [side]: found });
    }
  }
  return [...entries.values()];
}
