import * as z from "zod";
import type { Snapshot } from "../../../io/git/snapshot.ts";
import { type IgnoreDifferences, ignoreDifferencesSchema } from "../../../model/argocd/application.ts";
import { selectorSchema } from "../../../model/argocd/application-set.ts";
import type { CustomHealthScript } from "../../../model/argocd/health-script.ts";
import { flatten } from "../../../model/argocd/parameters.ts";
import { defaultSettings, type ResourceFilter, type Settings } from "../../../model/argocd/settings.ts";
import { at, isObject, type Json, type JsonObject, listAt, objectAt, stringAt } from "../../../model/json.ts";
import { groupKind } from "../../../model/kube/ref.ts";
import { tryParseYamlDocuments } from "../../../model/kube/yaml.ts";
import { envEntries } from "../../../util/env-file.ts";
import { uniqueBy } from "../../../util/group.ts";
import { joinPath, nameOf, parentOf } from "../../../util/paths.ts";
import type { RepoServer } from "../../render/core/target.ts";

/** Entries of `argocd-cm` and `argocd-cmd-params-cm`, whose keys do not clash. Later ones override earlier ones. */
export type ArgoCmData = JsonObject;

const CONFIG_MAPS = /^argocd-(cmd-params-)?cm$/;
const strings = z.array(z.string()).catch([]);
const filters = z.array(z.object({ apiGroups: strings, kinds: strings, clusters: strings })).catch([]);
const policies = z.enum(["sync", "create-only", "create-update", "create-delete"]).optional().catch(undefined);
const trackingMethods = z.enum(["annotation", "label", "annotation+label"]).optional().catch(undefined);
const globalProjects = z
  .array(z.object({ projectName: z.string(), labelSelector: selectorSchema.prefault({}) }))
  .catch([]);

/** From a ConfigMap, a kustomization that generates one, or the values of Argo CD's chart. */
export function argoCmDataIn(document: Json): ArgoCmData[] {
  if (stringAt(document, "kind") === "ConfigMap") {
    return CONFIG_MAPS.test(stringAt(document, "metadata", "name") ?? "") ? [objectAt(document, "data")] : [];
  }
  const generated = listAt(document, "configMapGenerator")
    .filter((generator) => CONFIG_MAPS.test(stringAt(generator, "name") ?? ""))
    .map((generator) =>
      Object.fromEntries(listAt(generator, "literals").map((literal) => String(literal).split(/=(.*)/s))),
    );
  const configs = [document, at(document, "argo-cd"), at(document, "argocd")].map((values) =>
    objectAt(values, "configs"),
  );
  return [...generated, ...configs.flatMap(({ cm, params }) => [cm, params].filter(isObject))];
}

/** The entries that a kustomization's generators take from files, by file. */
export async function generatedFromFiles(kustomization: string, files: Snapshot): Promise<[string, ArgoCmData][]> {
  const generators = listAt(await files.object(kustomization), "configMapGenerator").filter((generator) =>
    CONFIG_MAPS.test(stringAt(generator, "name") ?? ""),
  );
  const read = async (written: string, parse: (text: string) => ArgoCmData): Promise<[string, ArgoCmData]> => {
    const path = joinPath(parentOf(kustomization), written);
    return [path, files.isFile(path) ? parse(await files.text(path).catch(() => "")) : {}];
  };
  return Promise.all(
    generators.flatMap((generator) => [
      ...listAt(generator, "files").map((entry) => {
        const [, key, path = ""] = /^(?:([^=]*)=)?(.*)$/s.exec(String(entry)) ?? [];
        return read(path, (text) => ({ [key ?? nameOf(path)]: text }));
      }),
      ...listAt(generator, "envs").map((path) => read(String(path), (text) => Object.fromEntries(envEntries(text)))),
    ]),
  );
}

function yamlIn(value: Json | undefined): Json | undefined {
  return typeof value === "string" ? tryParseYamlDocuments(value)[0] : value;
}

/** `group_Kind`, `Kind` or `all`; in the older single key, `group/Kind`. */
function groupKindOf(key: string): { group: string; kind: string } {
  const [kind = "", group = ""] = key === "all" ? ["*", "*"] : key.split(/[_/]/).reverse();
  return { group, kind };
}

function customizations(
  data: ArgoCmData,
  name: string,
  olderName: string,
): [{ group: string; kind: string }, Json | undefined][] {
  const prefix = `resource.customizations.${name}.`;
  const older = Object.entries(objectAt(yamlIn(data["resource.customizations"]))).map(
    ([key, value]) => [key, at(value, olderName)] as const,
  );
  const newer = Object.entries(data).flatMap(([key, value]) =>
    key.startsWith(prefix) ? [[key.slice(prefix.length), value] as const] : [],
  );
  return [...older, ...newer].flatMap(([key, value]) => (value ? [[groupKindOf(key), value]] : []));
}

function healthScriptsIn(data: ArgoCmData): CustomHealthScript[] {
  const open = customizations(data, "useOpenLibs", "health.lua.useOpenLibs")
    .filter(([, value]) => String(value) === "true")
    .map(([kind]) => groupKind(kind));
  const scripts = customizations(data, "health", "health.lua").map(([kind, source]) => ({
    groupKind: groupKind(kind),
    source: String(source),
    useOpenLibs: open.includes(groupKind(kind)),
  }));
  return uniqueBy(scripts, (script) => script.groupKind);
}

export function settingsOf(layers: readonly ArgoCmData[], version: string): Settings {
  const data: ArgoCmData = Object.assign({}, ...layers);
  const text = flatten(data);
  const defaults = defaultSettings(version);
  const filtersIn = (key: string): ResourceFilter[] => filters.parse(yamlIn(data[key]));
  const ignoreDifferences = customizations(data, "ignoreDifferences", "ignoreDifferences").flatMap(
    ([kind, rule]): IgnoreDifferences | [] =>
      ignoreDifferencesSchema.safeParse({ ...objectAt(yamlIn(rule)), ...kind }).data ?? [],
  );
  const policy = policies.parse(text["applicationsetcontroller.policy"]);
  const override = text["applicationsetcontroller.enable.policy.override"];
  const progressiveSyncs = text["applicationsetcontroller.enable.progressive.syncs"];
  const hardRefresh = text["timeout.hard.reconciliation"] ?? "";
  const exclusions = "resource.exclusions" in data ? filtersIn("resource.exclusions") : defaults.exclusions;
  return {
    behaviour: defaults.behaviour,
    trackingMethod: trackingMethods.parse(text["application.resourceTrackingMethod"]) ?? defaults.trackingMethod,
    instanceLabelKey: text["application.instanceLabelKey"] || defaults.instanceLabelKey,
    kustomizeBuildOptions: stringAt(data, "kustomize.buildOptions") ?? "",
    exclusions: [...exclusions, ...filtersIn("resource.exclusionsAdditional")],
    progressiveSyncs: progressiveSyncs === undefined ? undefined : progressiveSyncs === "true",
    globalProjects: globalProjects.parse(yamlIn(data.globalProjects)),
    takesOtherNamespaces: takesOtherNamespaces(layers),
    turnedOff: ["helm.enable", "kustomize.enable", "cluster.inClusterEnabled"].filter((key) => text[key] === "false"),
    syncTimeoutSeconds: Number(text["controller.sync.timeout.seconds"]) || undefined,
    hardRefreshEvery: /[1-9]/.test(hardRefresh) ? hardRefresh : undefined,
    inclusions: filtersIn("resource.inclusions"),
    ignoreDifferences,
    healthScripts: healthScriptsIn(data),
    serverSideDiff: text["controller.diff.server.side"] === "true",
    applicationSetPolicy: override === "true" ? undefined : (policy ?? (override === "false" ? "sync" : undefined)),
  };
}

/** A key that Git does not state stays undefined, and gets no default: it may be set somewhere that we do not see. */
export function repoServerSettings(
  layers: readonly ArgoCmData[],
): Omit<RepoServer, "version" | "versionFrom" | "namespace"> {
  const data: ArgoCmData = Object.assign({}, ...layers);
  return {
    buildOptions: stringAt(data, "kustomize.buildOptions"),
    valuesFileSchemes: stringAt(data, "helm.valuesFileSchemes")
      ?.split(/[\s,]+/)
      .filter(Boolean),
    allowsOutOfBoundsLinks: String(data["reposerver.allow.oob.symlinks"]) === "true",
  };
}

/** The patterns in `application.namespaces`. Undefined where Git does not have that key. */
export function applicationNamespaces(layers: readonly ArgoCmData[]): string[] | undefined {
  return stringAt(Object.assign({}, ...layers), "application.namespaces")
    ?.split(/\s*,\s*/)
    .filter(Boolean);
}

export function takesOtherNamespaces(layers: readonly ArgoCmData[]): boolean {
  return Boolean(applicationNamespaces(layers)?.length);
}

export function usesNewGlobbing(layers: readonly ArgoCmData[]): boolean {
  return layers.some((data) => String(data["applicationsetcontroller.enable.new.git.file.globbing"]) === "true");
}
