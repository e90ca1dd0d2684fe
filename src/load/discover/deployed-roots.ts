import { repositoryId } from "../../io/git/url.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import { getOrCreate, unique } from "../../util/group.ts";
import { joinPath, lineageOf, nameOf, parentOf } from "../../util/paths.ts";
import { KUSTOMIZATION_FILES } from "../render/kustomize/references.ts";
import type { FoundApplication, RootContents } from "./found.ts";
import type { Root } from "./roots.ts";

/** The files that an Application deploys, as far as they could be mistaken for roots. */
function deployedFiles({ reads, root, unrendered }: FoundApplication): string[] {
  // If it cannot be rendered, its files stay roots. Otherwise the Applications in them would not be seen at all.
  if (unrendered || (root.external && !reads.paths.length)) return [];
  const byFolder = reads.folders.flatMap((folder) =>
    ["Chart.yaml", ...KUSTOMIZATION_FILES].map((name) => joinPath(folder, name)),
  );
  const readsOnlyWhatItDeploys = reads.types.every(({ type }) => type === "directory" || type === "kustomize");
  return readsOnlyWhatItDeploys ? [...byFolder, ...reads.paths, ...reads.pinned] : byFolder;
}

function kustomizationFolders(paths: string[]): string[] {
  return unique(paths.filter((path) => KUSTOMIZATION_FILES.includes(nameOf(path))).map(parentOf));
}

/** No path starts with a NUL, so a folder of another repository cannot be taken for a file of this one. */
function externalPlace(repoURL: string, folder: string): string {
  return `\0${repositoryId(repoURL)}\0${folder}`;
}

function placeOf({ external, file }: Root): string {
  return typeof external === "object" ? externalPlace(external.repoURL, parentOf(file)) : file;
}

/** Tells which candidate roots are not applied by hand after all, because another root's Applications deploy them. */
export class DeployedRoots {
  /** By the file or external folder that is deployed. */
  readonly #deployers = new Map<string, Set<RootContents>>();
  /**
   * The roots whose Applications deploy from each folder. A manifest there that they leave out is taken to be unused.
   */
  readonly #choosers = new Map<string, Set<RootContents>>();
  /** By the `Kind name` of an Application, a set or a project that they render. */
  readonly #parents = new Map<string, Map<FoundApplication, RootContents>>();

  add(contents: RootContents): void {
    const { root, applications, projects, reads } = contents;
    const register = (index: Map<string, Set<RootContents>>, places: readonly string[]): void => {
      for (const place of places) getOrCreate(index, place, () => new Set()).add(contents);
    };
    if (KUSTOMIZATION_FILES.includes(nameOf(root.file)) && !root.external && applications.length)
      register(this.#choosers, kustomizationFolders(reads));
    register(this.#deployers, applications.flatMap(deployedFiles));
    if (root.external) {
      const sources = applications.flatMap(({ object }) => sourcesOf(object));
      register(
        this.#deployers,
        sources.map(({ repoURL, path = "" }) => externalPlace(repoURL, joinPath(path))),
      );
    }
    for (const { parent, owners } of [...applications, ...projects]) {
      if (!parent?.reads.paths.length) continue;
      getOrCreate(this.#parents, owners.at(-1) ?? "", () => new Map()).set(parent, contents);
    }
    for (const { reads } of unique([...applications, ...projects].flatMap(({ parent }) => parent ?? []))) {
      if (reads.paths.length && reads.types.every(({ type }) => type !== "helm"))
        register(this.#choosers, [...reads.folders, ...kustomizationFolders(reads.paths)]);
    }
  }

  isDeployed(root: Root): boolean {
    return !root.isListed && this.#deployers.has(placeOf(root));
  }

  /**
   * The candidates that no other one deploys or leaves out on purpose. Where two deploy each other, the first stays.
   */
  trueRoots(candidates: RootContents[]): RootContents[] {
    const order = new Map(candidates.map((contents, index) => [contents, index]));
    const deployers = new Map(candidates.map((contents) => [contents, this.#deployersOf(contents)]));
    const givesWayTo = (contents: RootContents, other: RootContents): boolean => {
      if (other === contents || !order.has(other)) return false;
      const isMutual = deployers.get(other)?.has(contents);
      return !isMutual || (order.get(other) ?? 0) < (order.get(contents) ?? 0);
    };
    return candidates.filter((contents) => {
      if (contents.root.isListed || contents.root.basis === "live") return true;
      const others = [...(deployers.get(contents) ?? []), ...this.#switchedOffBy(contents)];
      return !others.some((other) => givesWayTo(contents, other));
    });
  }

  /**
   * The roots that deploy from this file's folder. None for a file that declares a parent: that is often the bootstrap
   * manifest, which lies in the folder that it deploys.
   */
  #switchedOffBy({ root, applications }: RootContents): Iterable<RootContents> {
    const folder = parentOf(root.file);
    const declaresParent = applications.some(({ parent }) => parent);
    if (root.content.type !== "file" || root.external || !folder || declaresParent) return [];
    return this.#choosers.get(folder) ?? [];
  }

  #deployersOf({ root, applications, projects }: RootContents): Set<RootContents> {
    const lineage = root.external ? [] : lineageOf(root.file);
    // A chart or a plugin reads more files than it deploys. So it deploys this root only if it renders the same object.
    const byName = [...applications, ...projects]
      .filter(({ parent }) => !parent)
      .flatMap(({ owners }) => [...(this.#parents.get(owners.at(-1) ?? "") ?? [])])
      .filter(([parent]) => parent.reads.types.some(({ type }) => type === "helm" || type === "plugin"))
      .filter(([parent]) => lineage.some((path) => parent.reads.paths.includes(path)));
    return new Set([...(this.#deployers.get(placeOf(root)) ?? []), ...byName.map(([, contents]) => contents)]);
  }
}
