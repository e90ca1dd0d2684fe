import { sourcesOf } from "../../model/argocd/application.ts";
import type { AppProject } from "../../model/argocd/project.ts";
import { DEFAULT_INSTANCE } from "../../model/config/defaults.ts";
import { compareText } from "../../model/json.ts";
import { tryParseYamlDocuments } from "../../model/kube/yaml.ts";
import { getOrCreate, unique, uniqueBy } from "../../util/group.ts";
import { inlineValues } from "../render/helm/values.ts";
import type { DiscoveryContext } from "./context.ts";
import type { FoundApplication, FoundProject, RootContents } from "./found.ts";
import type { InstanceNamer } from "./instances.ts";
import type { ArgoCmData } from "./scan/settings.ts";
import { argoCmDataIn } from "./scan/settings.ts";

/** One project for each name. This tree's wins over an external root's, and then the instance's own over a shared one. */
export function projectsFor(instance: string, projects: FoundProject[], instanceOf: InstanceNamer): FoundProject[] {
  const isOwn = (project: FoundProject): boolean => instanceOf(project) === instance;
  const isShared = (project: FoundProject): boolean =>
    instanceOf(project) === DEFAULT_INSTANCE || (instance === DEFAULT_INSTANCE && project.root.external === "live");
  const winnersLast = projects
    .filter((project) => isOwn(project) || isShared(project))
    .sort((a, b) => Number(!a.root.external) - Number(!b.root.external) || Number(isOwn(a)) - Number(isOwn(b)));
  return uniqueBy(winnersLast, ({ object }) => object.metadata.name).sort((a, b) =>
    compareText(a.object.metadata.name, b.object.metadata.name),
  );
}

interface InstanceContents {
  roots: RootContents[];
  applications: FoundApplication[];
}

/** Sorts one side's roots and Applications by instance, once. */
export function byInstance(roots: RootContents[], instanceOf: InstanceNamer): (instance: string) => InstanceContents {
  const all = new Map<string, InstanceContents>();
  const of = (name: string): InstanceContents => getOrCreate(all, name, () => ({ roots: [], applications: [] }));
  for (const contents of roots) {
    of(instanceOf({ root: contents.root, owners: [] })).roots.push(contents);
    for (const found of contents.applications) of(instanceOf(found)).applications.push(found);
  }
  return of;
}

/**
 * An instance's settings: those that its roots and Applications hold, else those in a path with its name, else all in
 * Git.
 */
export function settingsFor(
  instance: string,
  { roots, applications }: InstanceContents,
  context: DiscoveryContext,
): ArgoCmData[] {
  const inFiles = context.scan.settings;
  const paths = inFiles.size
    ? [...roots.flatMap(({ reads }) => reads), ...applications.flatMap(({ reads }) => reads.paths)]
    : [];
  const inHelmValues = applications
    .flatMap(({ object }) => sourcesOf(object).filter(({ chart, path }) => /argo-?cd/.test(chart ?? path ?? "")))
    .flatMap((source) => tryParseYamlDocuments(inlineValues({ source })).flatMap(argoCmDataIn));
  const own = [
    ...unique(paths).flatMap((path) => inFiles.get(path) ?? []),
    ...inHelmValues,
    ...roots.flatMap(({ settings }) => settings),
  ];
  if (own.length) return own;
  const named = [...inFiles].filter(([path]) => path.includes(instance)).flatMap(([, layers]) => layers);
  return named.length ? named : context.settings;
}

/** Argo CD creates the `default` project with these fields. */
const BUILT_IN_PROJECT: Partial<AppProject["spec"]> = {
  sourceRepos: ["*"],
  destinations: [{ server: "*", name: "", namespace: "*" }],
  clusterResourceWhitelist: [{ group: "*", kind: "*" }],
};

/** Applying a manifest to the `default` project keeps the fields that neither it nor an `earlier` one states. */
export function withBuiltInFields(project: FoundProject, earlier: FoundProject[]): FoundProject {
  const { object } = project;
  if (object.metadata.name !== "default" || project.root.external === "live") return project;
  const manifests = [
    project,
    ...earlier.filter((other) => other.object.metadata.name === "default" && other.root.external !== "live"),
  ];
  const kept = Object.entries(BUILT_IN_PROJECT).filter(
    ([field]) => !manifests.some(({ stated }) => stated.includes(field)),
  );
  return { ...project, object: { ...object, spec: { ...object.spec, ...Object.fromEntries(kept) } } };
}
