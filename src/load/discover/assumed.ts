import { normalize } from "../../model/argocd/parameters.ts";
import type { Source } from "../../model/argocd/source.ts";
import { DEFAULT_INSTANCE } from "../../model/config/defaults.ts";
import { SIDES, type Side } from "../../model/inputs/inputs.ts";
import { stringAt } from "../../model/json.ts";
import { joinPath, lineageOf, nameOf, parentOf } from "../../util/paths.ts";
import type { Discovery } from "./discovery.ts";
import type { DiscoveredApplication } from "./found.ts";
import { applicationFor } from "./roots.ts";
import { type Buildable, buildablesIn, variantsOf } from "./scan/buildables.ts";
import type { Scan } from "./scan/scan.ts";

interface Guess {
  name: string;
  /** Helm's release and namespace do not vary by environment, so that equal changes make equal diffs. */
  release: string;
  environment: string;
  file: string;
  source: Partial<Source>;
}

const GENERIC = /^(overlays?|envs?|environments?|clusters?|kustomize|k8s|kubernetes|deploy(ments?)?|manifests|apps)$/;

async function guessesFor({ type, folder, file }: Buildable, scan: Scan, fallback: string): Promise<Guess[]> {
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
export function claimedPaths({ applications: entries, roots }: Discovery): Set<string> {
  const claimed = new Set<string>();
  for (const side of SIDES) {
    const ofRoots = roots[side]
      .filter(({ applications, projects, unresolved }) => applications.length + projects.length + unresolved.length)
      .map(({ reads }) => reads);
    const ofApplications = entries.flatMap((entry) =>
      entry[side] ? [entry[side].reads.paths, entry[side].reads.pinned] : [],
    );
    for (const paths of [...ofRoots, ...ofApplications]) for (const path of paths) claimed.add(path);
  }
  return claimed;
}

export function usesThisRepository({ applications }: Discovery): boolean {
  return applications.some((entry) =>
    SIDES.some((side) => entry[side]?.reads.paths.length || entry[side]?.reads.pinned.length),
  );
}

/**
 * Stand-ins for the charts, overlays and folders of manifests that no known Application reads: one for each values file
 * or overlay. `folders` are those of plain manifests to include.
 */
export async function assumedApplications(
  discovery: Discovery,
  folders: readonly string[],
): Promise<DiscoveredApplication[]> {
  const { repos, renderer } = discovery.contexts.head;
  const { subject } = repos;
  const claimed = claimedPaths(discovery);
  const isClaimed = (file: string): boolean => lineageOf(file).some((path) => claimed.has(path));
  const fallback = nameOf(subject.ids[0] ?? "") || "app";
  const taken = new Set(discovery.applications.map(({ name }) => name));
  const entries = new Map<string, DiscoveredApplication>();

  const guesses = async (side: Side): Promise<Guess[]> => {
    const { scan } = discovery.contexts[side];
    const free = (await buildablesIn(scan, renderer.context.charts)).buildables.filter(({ file }) => !isClaimed(file));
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
        reads: await renderer.reads.of(object, side),
      };
      taken.add(name);
      entries.set(key, { name, instance: DEFAULT_INSTANCE, ...entries.get(key), [side]: found });
    }
  }
  return [...entries.values()];
}
