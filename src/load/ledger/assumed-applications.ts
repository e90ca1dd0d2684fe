import { normalize } from "../../model/argocd/parameters.ts";
import type { Source } from "../../model/argocd/source.ts";
import { DEFAULT_INSTANCE } from "../../model/config/defaults.ts";
import type { Sides } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import { stringAt } from "../../model/json.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { getOrCreate } from "../../util/group.ts";
import { joinPath, nameOf, parentOf } from "../../util/paths.ts";
import type { Discovery } from "../discover/discovery.ts";
import type { DiscoveredApplication } from "../discover/found.ts";
import { applicationFor } from "../discover/roots.ts";
import type { Buildable } from "../discover/scan/buildables.ts";
import { variantsOf } from "../discover/scan/buildables.ts";
import type { Scan } from "../discover/scan/scan.ts";

interface Guess {
  name: string;
  /** Helm's release and namespace do not vary by environment, so that equal changes make equal diffs. */
  release: string;
  environment: string;
  file: string;
  source: Partial<Source>;
}

const GENERIC = /^(overlays?|envs?|environments?|clusters?|kustomize|k8s|kubernetes|deploy(ments?)?|manifests|apps)$/;

async function guessesForBuild({ type, folder, file }: Buildable, scan: Scan, fallback: string): Promise<Guess[]> {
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

function guessForFolder(path: string, fallback: string): Guess {
  const environment = nameOf(path) || DEFAULT_INSTANCE;
  return {
    name: `${nameOf(parentOf(path)) || fallback}-${environment}`,
    release: fallback,
    environment,
    file: path,
    source: { path },
  };
}

/** What to plan although no known Application reads it. */
export interface Unread {
  buildables: Sides<Buildable[]>;
  /** Folders of plain manifests. */
  folders: readonly string[];
  /** Why the Application for an environment may not exist. */
  doubt(environment: string): UncheckedCause | undefined;
}

/** One Application for each values file, overlay or folder, with automated sync and prune. */
export async function assumeApplications(unread: Unread, discovery: Discovery): Promise<DiscoveredApplication[]> {
  const { repos, renderer } = discovery.contexts.head;
  const { url: repoURL, targetBranch: targetRevision, ids } = repos.subject;
  const fallback = nameOf(ids[0] ?? "") || "app";
  const taken = new Set(discovery.applications.map(({ name }) => name));
  const applications = new Map<string, DiscoveredApplication>();
  for (const side of SIDES) {
    const { scan } = discovery.contexts[side];
    const built = await Promise.all(
      unread.buildables[side].map((buildable) => guessesForBuild(buildable, scan, fallback)),
    );
    const plain = unread.folders
      .filter((path) => scan.files.isFolder(path))
      .map((path) => guessForFolder(path, fallback));
    for (const { name: wanted, release, environment, file, source } of [...built.flat(), ...plain]) {
      const key = JSON.stringify([source.path, environment]);
      const application = getOrCreate(applications, key, (): DiscoveredApplication => {
        const longer = source.path?.endsWith(`/${environment}`) ? source.path : `${source.path}-${environment}`;
        return { name: normalize(taken.has(normalize(wanted)) ? longer : wanted), instance: DEFAULT_INSTANCE };
      });
      taken.add(application.name);
      const object = applicationFor(application.name, normalize(release), { ...source, repoURL, targetRevision });
      object.spec.destination = { name: environment, namespace: object.spec.destination.namespace };
      object.spec.syncPolicy = { automated: { prune: true }, syncOptions: ["CreateNamespace=true"] };
      application[side] = {
        root: { id: key, file, basis: "found", content: { type: "build", application: object } },
        owners: [key],
        origin: { path: file },
        object,
        assumedFor: environment,
        unconfirmed: unread.doubt(environment),
        reads: await renderer.reads.of(object, side),
      };
    }
  }
  return [...applications.values()];
}
