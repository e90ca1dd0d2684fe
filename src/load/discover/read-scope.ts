import { flatten } from "../../model/argocd/parameters.ts";
import type { Json, JsonObject } from "../../model/json.ts";
import { at, isObject, listAt, objectAt, stringAt } from "../../model/json.ts";
import { getOrCreate, unique } from "../../util/group.ts";
import { joinPath } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";

/** What the Applications of a source could read in this repository, told without generating them. */
export interface ReadScope {
  /** Globs on their source folders, in which `*` crosses folders. */
  folders: string[];
  /** Globs on their values files. */
  valueFiles: string[];
  /** Globs on the files from which the Applications themselves are made. */
  inputs: string[];
  /** Globs on their projects. */
  projects: string[];
  /** They are made from the clusters' Secrets. */
  usesClusters: boolean;
  /** The globs are a rough guess, so a file that a known Application reads is not counted as within them. */
  isRough: boolean;
}

export const NOWHERE: ReadScope = {
  folders: [],
  valueFiles: [],
  inputs: [],
  projects: [],
  usesClusters: false,
  isRough: false,
};
export const ANYWHERE: ReadScope = { ...NOWHERE, folders: ["*"], projects: ["*"], isRough: true };

const PLACEHOLDER = /\{\{(.*?)\}\}/s;
const MOST_GLOBS = 500;

export function isUnbounded(glob: string): boolean {
  return /^[*/]+$/.test(glob);
}

/** The generators of one type, at any depth of matrix and merge generators. */
function generatorsIn(generators: Json[], type: string): JsonObject[] {
  return generators.flatMap((generator) => [
    ...[at(generator, type)].filter(isObject),
    ...["matrix", "merge"].flatMap((outer) => generatorsIn(listAt(generator, outer, "generators"), type)),
  ]);
}

/** A merge generator that joins a list to the clusters by their names shows what some of them are called. */
export function clustersNamedIn(set: JsonObject): string[] {
  return generatorsIn(listAt(set, "spec", "generators"), "merge").flatMap((merge) => {
    const merged = listAt(merge, "generators");
    const key = listAt(merge, "mergeKeys").find((one) => one === "name" || one === "nameNormalized");
    if (!key || !generatorsIn(merged.slice(0, 1), "clusters").length) return [];
    const elements = generatorsIn(merged, "list").flatMap((list) => listAt(list, "elements"));
    return elements.flatMap((element) => stringAt(element, String(key)) ?? []);
  });
}

function gitPatterns(generators: Json[], field: "directories" | "files", repos: Repos): string[] {
  return generatorsIn(generators, "git")
    .filter((git) => mayMove(stringAt(git, "repoURL") ?? "", stringAt(git, "revision") ?? "", repos))
    .flatMap((git) => listAt(git, field))
    .flatMap((item) => (at(item, "exclude") ? [] : (stringAt(item, "path") ?? [])));
}

/** The values that a set spells out for each parameter. They may be templates themselves. */
function spelledParameters(generators: Json[], repos: Repos): Map<string, string[]> {
  const rows = [
    ...generatorsIn(generators, "list").flatMap((list) => listAt(list, "elements").filter(isObject)),
    ...GENERATORS_WITH_VALUES.flatMap((type) => generatorsIn(generators, type)).map(({ values = {} }) => ({ values })),
    ...gitPatterns(generators, "directories", repos).flatMap((path) => [{ path }, { path: { path } }]),
  ];
  const parameters = new Map<string, string[]>();
  for (const [name, value] of rows.flatMap((row) => Object.entries(flatten(row))))
    getOrCreate(parameters, name, () => []).push(value);
  // A generator that reads files or asks a service can give any parameter any other value.
  const isOpen =
    gitPatterns(generators, "files", repos).length > 0 ||
    OPEN_GENERATORS.some((type) => generatorsIn(generators, type).length);
  const isClustersOwn = (name: string): boolean => /^(name|nameNormalized|server|metadata\..*)$/.test(name);
  const hasClusters = generatorsIn(generators, "clusters").length > 0;
  for (const name of parameters.keys())
    if (!name.startsWith("values.") && (isOpen || (hasClusters && isClustersOwn(name)))) parameters.delete(name);
  return parameters;
}

const OPEN_GENERATORS = ["scmProvider", "pullRequest", "plugin", "clusterDecisionResource"];
const GENERATORS_WITH_VALUES = ["clusters", "git", ...OPEN_GENERATORS];

/** Each text that a template could give, with `*` for a parameter whose values are not spelled out. */
function fillWithGlobs(template: string, parameters: ReadonlyMap<string, string[]> = new Map()): string[] {
  // Splitting on a pattern with a group puts each placeholder's content at the odd places.
  return template.split(PLACEHOLDER).reduce(
    (texts, part, index) => {
      const spelled = index % 2 ? parameters.get(part.trim().replace(/^\./, "")) : [part];
      const options = unique(spelled ?? ["*"]).flatMap((value) => (index % 2 ? fillWithGlobs(value) : value));
      const bounded = texts.length * options.length > MOST_GLOBS ? ["*"] : options;
      return texts.flatMap((text) => bounded.map((option) => text + option));
    },
    [""],
  );
}

function mayMove(url: string, revision: string, { repositories }: Repos): boolean {
  // A preview of a pull request's own branch is not deployed by a merge.
  if (/head_(short_)?sha/.test(revision)) return false;
  if (url.includes("{{")) return true;
  return revision.includes("{{") ? repositories.isOwn(url) : Boolean(url) && repositories.moves(url, revision);
}

/** For an ApplicationSet, or for an Application that is invalid and so may never have existed. */
export function readScopeOfManifest(manifest: JsonObject, repos: Repos): ReadScope {
  const generators = listAt(manifest, "spec", "generators");
  const spec =
    manifest.kind === "ApplicationSet" ? objectAt(manifest, "spec", "template", "spec") : objectAt(manifest, "spec");
  const parameters = spelledParameters(generators, repos);
  const globs = (template: string): string[] => fillWithGlobs(template, parameters).map((glob) => joinPath(glob));
  const sources = [spec.source, ...listAt(spec, "sources")].filter(isObject);
  const here = sources.filter(
    (source) =>
      !source.chart && mayMove(stringAt(source, "repoURL") ?? "", stringAt(source, "targetRevision") ?? "", repos),
  );
  const valueFiles = sources.flatMap((source) =>
    listAt(source, "helm", "valueFiles")
      .map(String)
      .flatMap((file) => {
        const [, ref, rest = ""] = /^\$([\w-]+)\/(.*)/s.exec(file) ?? [];
        if (ref) return here.some((lender) => lender.ref === ref) ? globs(rest) : [];
        if (!here.includes(source)) return [];
        return globs(file.startsWith("/") ? file : `${stringAt(source, "path") ?? ""}/${file}`);
      }),
  );
  const folders = here
    .filter(({ path, ref }) => path || !ref)
    .flatMap((source) => globs(stringAt(source, "path") ?? ""));
  const inputs = gitPatterns(generators, "files", repos).flatMap(globs);
  // A patch, or a generator's own template, can replace the sources.
  const isReplaced =
    /\b(path|valueFiles)\b/.test(stringAt(manifest, "spec", "templatePatch") ?? "") ||
    /"template":\{.*"path"/.test(JSON.stringify(generators));
  if (isReplaced) folders.push("*");
  return {
    folders: unique(folders),
    valueFiles: unique(valueFiles),
    inputs,
    projects: fillWithGlobs(stringAt(spec, "project") ?? "default", parameters),
    usesClusters: generatorsIn(generators, "clusters").length > 0,
    isRough: manifest.kind !== "ApplicationSet" || folders.some(isUnbounded),
  };
}

/** For templates and broken files that declare Applications: the paths that their text names. */
export function readScopeOfTexts(texts: readonly string[]): ReadScope {
  const named = (pattern: RegExp): string[] =>
    texts
      .flatMap((text) => [...text.matchAll(pattern)])
      .flatMap(([, written = ""]) => fillWithGlobs(written))
      .map((glob) => joinPath(glob.replace(/["']/g, "").trim()));
  const folders = named(/\bpath: *((?:\{\{.*?\}\}|[^\s,}])+)/g);
  const projects = named(/\bproject: *((?:\{\{.*?\}\}|[^\s,}])+)/g);
  return {
    ...ANYWHERE,
    ...(folders.length > 0 && { folders }),
    ...(projects.length > 0 && { projects }),
    valueFiles: named(/\$[\w-]+\/((?:\{\{.*?\}\}|[^\s,\]])+)/g),
  };
}
