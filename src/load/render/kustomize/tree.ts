import type { Snapshot } from "../../../io/git/snapshot.ts";
import { isObject, type Json, type JsonObject, listAt, stringAt } from "../../../model/json.ts";
import { tryParseYamlDocuments, YamlError } from "../../../model/kube/yaml.ts";
import { escapes, joinPath } from "../../../util/paths.ts";
import { isEncryptedGenerator } from "./encrypted-generators.ts";
import { type FileReference, isRemote, kustomizationIn, type ReferenceRole, referencesIn } from "./references.ts";

/** A kustomization, or a file of plugin configurations, with its own copy of the documents to edit. */
export interface KustomizeFile {
  file: string;
  /** What its paths are relative to. */
  folder: string;
  documents: Json[];
  remote: FileReference[];
  /** Its entries that configure generators of encrypted objects. */
  encrypted: { reference: FileReference; generators: Json[] }[];
}

/** All that a kustomization takes from its own repository. */
export interface KustomizeTree {
  reads: Set<string>;
  /** The folders that stand where a file is expected. */
  ignored: string[];
  /** The files of plain resources. */
  resources: string[];
  units: KustomizeFile[];
  /** The first entry that we must not let Kustomize follow. */
  forbidden?: { file: string; text: string };
  unreadable?: { file: string; error: YamlError };
}

export function helmChartsIn(document: Json): JsonObject[] {
  const named = (name: string): Json[] =>
    Object.keys(isObject(document) ? document : {}).flatMap((key) =>
      key.toLowerCase() === name ? listAt(document, key) : [],
    );
  return (stringAt(document, "kind") === "HelmChartInflationGenerator" ? [document] : named("helmcharts")).filter(
    isObject,
  );
}

export function chartHomeOf(document: Json, folder: string): string {
  return joinPath(folder, referencesIn(document).find(({ role }) => role === "chartHome")?.text ?? "charts");
}

function noteEncrypted(unit: KustomizeFile, reference: FileReference, documents: Json[]): void {
  const generators = documents.filter((document) => document !== null);
  if (generators.length && generators.every(isEncryptedGenerator)) unit.encrypted.push({ reference, generators });
}

/** `extra` holds what the Application adds to the top kustomization. To `read`, the documents are shared ones. */
export async function walkKustomization(
  files: Snapshot,
  start: string,
  use: "read" | "edit" = "edit",
  extra: Json = null,
): Promise<KustomizeTree> {
  const tree: KustomizeTree = { reads: new Set(), ignored: [], resources: [], units: [] };
  const visited = new Set<string>();

  const visitFolder = async (folder: string, role: ReferenceRole, added: Json = null): Promise<void> => {
    const file = kustomizationIn(files, folder);
    if (!file) tree.reads.add(folder);
    if (!file || visited.has(file)) return;
    visited.add(file);
    for (const name of ["kustomization.yaml", "kustomization.yml", "Kustomization"])
      tree.reads.add(joinPath(folder, name));
    let documents: Json[] = [];
    try {
      documents = await files.documents(file);
      if (use === "edit") documents = structuredClone(documents);
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      tree.unreadable ??= { file, error };
    }
    await visitUnit({ file, folder, documents, remote: [], encrypted: [] }, role, added);
  };

  const visitUnit = async (unit: KustomizeFile, inherited: ReferenceRole, added: Json = null): Promise<void> => {
    tree.units.push(unit);
    for (const document of unit.documents) {
      for (const chart of helmChartsIn(document)) {
        const home = chartHomeOf(document, unit.folder);
        const [name, version] = [stringAt(chart, "name") ?? "", String(chart.version ?? "")];
        if (/\.\.|^[/-]/.test(name) || version.includes("/")) tree.forbidden ??= { file: unit.file, text: name };
        else for (const folder of [name, `${name}-${version}`]) tree.reads.add(joinPath(home, folder));
      }
    }
    const fixed = referencesIn(added);
    for (const reference of [...referencesIn(unit.documents), ...fixed]) {
      // What a plugin's kustomization lists as resources are plugin configurations.
      const role = inherited === "plugin" && reference.role === "base" ? "plugin" : reference.role;
      await visitReference(unit, reference, role, fixed.includes(reference));
    }
  };

  const visitReference = async (
    unit: KustomizeFile,
    reference: FileReference,
    role: ReferenceRole,
    isFixed: boolean,
  ): Promise<void> => {
    const { text } = reference;
    const forbid = (): void => {
      tree.forbidden ??= { file: unit.file, text };
    };
    if (/\n|^\s*\{/.test(text)) {
      const inline = role === "plugin" ? tryParseYamlDocuments(text) : [];
      noteEncrypted(unit, reference, inline);
      for (const one of referencesIn(inline)) await visitReference(unit, one, one.role, true);
      if (role !== "base") return;
    }
    if (isRemote(text)) return isFixed ? forbid() : void unit.remote.push(reference);
    const path = joinPath(unit.folder, text);
    const real = files.resolve(`${unit.folder}/${text}`);
    if (text.startsWith("/") || escapes(path) || !real) return forbid();
    if (role === "chartHome") return;
    for (const link of [...real.links, ...(files.resolve(path)?.links ?? [])]) tree.reads.add(link);
    const target = files.resolve(path)?.path ?? path;
    if (files.isFolder(target)) return role === "file" ? void tree.ignored.push(target) : visitFolder(target, role);
    tree.reads.add(target);
    if (role === "base") tree.resources.push(target);
    if (role !== "plugin" || visited.has(`${unit.folder}\0${target}`)) return;
    visited.add(`${unit.folder}\0${target}`);
    const documents = tryParseYamlDocuments(await files.text(target));
    noteEncrypted(unit, reference, documents);
    await visitUnit({ file: target, folder: unit.folder, documents, remote: [], encrypted: [] }, "file");
  };

  await visitFolder(start, "base", extra);
  return tree;
}
