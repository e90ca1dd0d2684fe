import type { Snapshot } from "../../../io/git/snapshot.ts";
import { at, isObject, type Json, listAt, objectAt, stringAt } from "../../../model/json.ts";
import { decodeText, tryParseYamlDocuments } from "../../../model/kube/yaml.ts";
import { Memo } from "../../../util/memo.ts";
import { lineageOf, matchesAny, nameOf, parentOf } from "../../../util/paths.ts";
import { KUSTOMIZATION_FILES } from "../../render/kustomize/references.ts";
import { type Plugin, pluginOf } from "../../render/plugin/definition.ts";
import { type ClusterEntry, clusterOfSecret } from "./clusters.ts";
import { type ArgoCmData, argoCmDataIn, generatedFromFiles } from "./settings.ts";
import type { VersionHint } from "./version-hints.ts";
import { MAY_HINT_AT_VERSION, versionHintsIn } from "./version-hints.ts";

/** What a look through a snapshot's text shows, before anything is rendered. */
export interface Scan {
  files: Snapshot;
  /** The files that may declare Applications, ApplicationSets, projects or Argo CD's settings, and the folders above them. */
  declaring: Set<string>;
  /** Plain files that declare such objects. */
  manifests: string[];
  charts: string[];
  kustomizations: string[];
  settings: Map<string, ArgoCmData[]>;
  /** The files that name one of Argo CD's own ConfigMaps, as a manifest, a patch or a generator does. */
  namingSettings: Set<string>;
  clusters: ClusterEntry[];
  plugins: { plugin: Plugin; path: string }[];
  versions: { hint: VersionHint; path: string }[];
}

interface FileFacts {
  declares: boolean;
  isManifest: boolean;
  /** It is a Go template, which is not YAML until it is rendered. */
  hasActions: boolean;
  settings: ArgoCmData[];
  namesSettings: boolean;
  secrets: Json[];
  plugins: Plugin[];
  versions: VersionHint[];
}

export const TEXT_FILE = /\.(ya?ml|json|tpl|gotmpl|jsonnet|libsonnet)$/;
const HINTS = ["argoproj.io", "argocd-", "configs:", "argo-cd", "/argocd"];
const ARGO_KIND = /\bkind["']?\s*:\s*["']?(Application|ApplicationSet|AppProject)\b(?!\.)/;
const TEMPLATED_KIND = /argoproj\.io\/v1alpha1\W+kind:\s*["']?\{\{|name: *["']?argocd-apps\b/;
const ARGO_CONFIG =
  /argocd-(cmd-params-)?cm\b|secret-type["']?:\s*["']?cluster|^\s*(cm|cmp|params):|ConfigManagementPlugin/m;
const NAMES_SETTINGS = /\bname["']?: *["']?argocd-(cmd-params-)?cm\b/;
const BATCH = 512;

/** An Application with a misspelt kind counts, so that it is reported rather than passed over. */
function isArgoObject(document: Json): boolean {
  if (!stringAt(document, "apiVersion")?.startsWith("argoproj.io/")) return false;
  return ARGO_KIND.test(`kind: ${stringAt(document, "kind")}`) || at(document, "spec", "destination") !== undefined;
}

function pluginsIn(value: Json | undefined): Plugin[] {
  if (typeof value === "string")
    return /^kind: ConfigManagementPlugin/m.test(value)
      ? tryParseYamlDocuments(value).filter(isObject).flatMap(pluginsIn)
      : [];
  if (typeof value !== "object" || !value) return [];
  const inValues = Object.entries(objectAt(value, "cmp", "plugins")).map(([name, spec]) => ({
    metadata: { name },
    spec,
  }));
  const definitions = stringAt(value, "kind") === "ConfigManagementPlugin" ? [value] : inValues;
  if (!definitions.length) return Object.values(value).flatMap(pluginsIn);
  return definitions.flatMap((definition) => {
    try {
      return pluginOf(definition);
    } catch {
      return [];
    }
  });
}

function factsOf(content: Buffer): FileFacts | undefined {
  const isUtf16 = (content[0] ?? 0) >= 0xfe;
  if (!isUtf16 && !HINTS.some((hint) => content.includes(hint))) return undefined;
  const text = decodeText(content);
  const declares =
    (text.includes("argoproj.io") && (ARGO_KIND.test(text) || /^ {2}destination:/m.test(text))) ||
    TEMPLATED_KIND.test(text);
  const configures = ARGO_CONFIG.test(text);
  const installs = MAY_HINT_AT_VERSION.test(text);
  if (!declares && !configures && !installs) return undefined;
  const documents = tryParseYamlDocuments(text).flatMap((document) => [document, ...listAt(document, "items")]);
  const isTemplate = !documents.length;
  const isDefinition = documents.some((document) => stringAt(document, "kind") === "CustomResourceDefinition");
  return {
    declares:
      (declares && (!isDefinition || documents.some(isArgoObject))) ||
      (configures && isTemplate && /argocd-cm|secret-type/.test(text)),
    isManifest: declares && (isTemplate ? /^\s?kind: *["']?App|^\s*\{\s*"/m.test(text) : documents.some(isArgoObject)),
    hasActions: isTemplate && text.includes("{{"),
    settings: configures ? documents.flatMap(argoCmDataIn) : [],
    namesSettings: NAMES_SETTINGS.test(text),
    secrets: documents.filter((document) => clusterOfSecret(document).length),
    versions: installs ? documents.flatMap(versionHintsIn) : [],
    plugins: configures ? documents.flatMap(pluginsIn) : [],
  };
}

export function isIgnored(path: string, ignore: readonly string[]): boolean {
  return (
    ignore.length > 0 &&
    lineageOf(path).some((folder) =>
      matchesAny(
        ignore.map((glob) => glob.replace(/\/$/, "")),
        folder,
      ),
    )
  );
}

/** Looks through snapshots. A file that two of them share is read once. */
export class Scanner {
  readonly #byBlob = new Memo<Promise<FileFacts | undefined>>();

  async scan(files: Snapshot, ignore: readonly string[]): Promise<Scan> {
    const scan: Scan = {
      files,
      declaring: new Set(),
      manifests: [],
      charts: [],
      kustomizations: [],
      settings: new Map(),
      namingSettings: new Set(),
      clusters: [],
      plugins: [],
      versions: [],
    };
    const candidates = files
      .files()
      .filter((path) => (TEXT_FILE.test(path) || nameOf(path) === "Kustomization") && files.isFile(path));
    for (let start = 0; start < candidates.length; start += BATCH) {
      const batch = candidates.slice(start, start + BATCH);
      const found = await Promise.all(batch.map((path) => this.#read(files, path)));
      for (const [index, path] of batch.entries()) {
        const facts = found[index];
        if (facts?.declares) for (const folder of lineageOf(path)) scan.declaring.add(folder);
        if (!isIgnored(path, ignore)) record(scan, path, facts);
      }
    }
    for (const kustomization of [...scan.namingSettings].filter((path) => KUSTOMIZATION_FILES.includes(nameOf(path)))) {
      for (const [path, data] of await generatedFromFiles(kustomization, files)) scan.settings.set(path, [data]);
    }
    return scan;
  }

  #read(files: Snapshot, path: string): Promise<FileFacts | undefined> {
    const read = async (): Promise<FileFacts | undefined> => {
      const content = await files.read(path);
      return content && factsOf(content);
    };
    // A file that is too large to read is reported by whatever renders it.
    return this.#byBlob.get(files.stat(path)?.id ?? path, () =>
      files.derive("scan", [path], read).catch(() => undefined),
    );
  }
}

function record(scan: Scan, path: string, facts: FileFacts | undefined): void {
  if (nameOf(path) === "Chart.yaml") scan.charts.push(parentOf(path));
  if (KUSTOMIZATION_FILES.includes(nameOf(path))) scan.kustomizations.push(parentOf(path));
  if (!facts) return;
  const isTemplate = facts.hasActions && /(^|\/)templates\//.test(path);
  if (facts.isManifest && !isTemplate && /\.(ya?ml|json)$/.test(path)) scan.manifests.push(path);
  if (facts.namesSettings) scan.namingSettings.add(path);
  if (facts.settings.length) scan.settings.set(path, facts.settings);
  scan.clusters.push(...facts.secrets.flatMap((secret) => clusterOfSecret(secret, path)));
  scan.versions.push(...facts.versions.map((hint) => ({ hint, path })));
  scan.plugins.push(...facts.plugins.map((plugin) => ({ plugin, path })));
}

/** Whether it lies in a folder in which people keep manifests that nobody applies. */
export function looksRetired(path: string): boolean {
  return /(^|\/)[._]?(archived?|archives|attic|backups?|deprecated|disabled|docs?|examples?|graveyard|old|retired|samples?|trash|unused)\//i.test(
    path,
  );
}
