import { repositoryId } from "../../io/git/url.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import { joinPath, lineageOf, nameOf, parentOf } from "../../util/paths.ts";
import { KUSTOMIZATION_FILES } from "../render/kustomize/references.ts";
import type { FoundApplication, Harvest } from "./found.ts";
import type { Root } from "./roots.ts";

function deployedFiles({ reads, root, opaque }: FoundApplication): string[] {
  // Behind an Application that we cannot render, its children are better seen as roots than not at all.
  if (opaque) return [];
  const byFolder = reads.folders.flatMap((folder) =>
    ["Chart.yaml", ...KUSTOMIZATION_FILES].map((name) => joinPath(folder, name)),
  );
  if (root.elsewhere && !reads.paths.length) return [];
  const readsOnlyWhatItDeploys = reads.types.every(({ type }) => type === "directory" || type === "kustomize");
  return readsOnlyWhatItDeploys ? [...byFolder, ...reads.paths, ...reads.pinned] : byFolder;
}

function placeOf({ elsewhere, file }: Root): string {
  if (typeof elsewhere !== "object") return file;
  return `\0${repositoryId(elsewhere.repoURL)}\0${parentOf(file)}`;
}

/** Tells which roots are no roots after all, because another's Applications deploy them. */
export class Coverage {
  readonly #byPlace = new Map<string, Set<Harvest>>();
  readonly #byName = new Map<string, { harvest: Harvest; parent: FoundApplication }[]>();

  add(harvest: Harvest): void {
    const cover = (place: string): void =>
      void this.#byPlace.set(place, (this.#byPlace.get(place) ?? new Set()).add(harvest));
    const isKustomization = KUSTOMIZATION_FILES.includes(nameOf(harvest.root.file));
    if (isKustomization && !harvest.root.elsewhere && harvest.applications.length)
      cover(`beside ${parentOf(harvest.root.file)}`);
    for (const found of harvest.applications) {
      for (const file of deployedFiles(found)) cover(file);
      if (harvest.root.elsewhere)
        for (const { repoURL, path = "" } of sourcesOf(found.object))
          cover(`\0${repositoryId(repoURL)}\0${joinPath(path)}`);
    }
    for (const { parent, owners } of [...harvest.applications, ...harvest.projects]) {
      if (!parent?.reads.paths.length) continue;
      const name = owners.at(-1) ?? "";
      if (this.#byName.get(name)?.at(-1)?.parent !== parent)
        this.#byName.set(name, [...(this.#byName.get(name) ?? []), { harvest, parent }]);
      // A manifest that its folder's own parent leaves out has been switched off.
      if (parent.reads.types.every(({ type }) => type !== "helm"))
        for (const folder of parent.reads.folders) cover(`beside ${folder}`);
    }
  }

  covers(root: Root): boolean {
    return !root.configured && this.#byPlace.has(placeOf(root));
  }

  /** Where roots deploy each other, the first stays. */
  keep(harvests: Harvest[]): Harvest[] {
    const order = new Map(harvests.map((harvest, index) => [harvest, index]));
    const coverers = new Map(harvests.map((harvest) => [harvest, this.#coverersOf(harvest)]));
    const yieldsTo = (harvest: Harvest, other: Harvest): boolean =>
      other !== harvest &&
      order.has(other) &&
      (!coverers.get(other)?.has(harvest) || (order.get(other) ?? 0) < (order.get(harvest) ?? 0));
    return harvests.filter((harvest) => {
      if (harvest.root.configured || harvest.root.elsewhere === "live") return true;
      const beside =
        harvest.root.content.type === "file" &&
        !harvest.root.elsewhere &&
        this.#byPlace.get(`beside ${parentOf(harvest.root.file)}`);
      const isParent = harvest.applications.some(({ parent }) => parent);
      const others = [
        ...(coverers.get(harvest) ?? []),
        ...(beside && !isParent && parentOf(harvest.root.file) ? beside : []),
      ];
      return !others.some((other) => yieldsTo(harvest, other));
    });
  }

  #coverersOf({ root, applications, projects }: Harvest): Set<Harvest> {
    const lineage = root.elsewhere ? [] : lineageOf(root.file);
    // A chart or a plugin reads more than it deploys, so for those the same object must also have come out.
    const byName = [...applications, ...projects]
      .filter(({ parent }) => !parent)
      .flatMap(({ owners }) => this.#byName.get(owners.at(-1) ?? "") ?? [])
      .filter(({ parent }) => parent.reads.types.some(({ type }) => type === "helm" || type === "plugin"))
      .filter(({ parent }) => lineage.some((path) => parent.reads.paths.includes(path)));
    return new Set([...(this.#byPlace.get(placeOf(root)) ?? []), ...byName.map(({ harvest }) => harvest)]);
  }
}
