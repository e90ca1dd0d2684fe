import type { Snapshot } from "../../../io/git/snapshot.ts";
import { isObject, type Json, type JsonObject } from "../../../model/json.ts";
import { joinPath } from "../../../util/paths.ts";

export const KUSTOMIZATION_FILES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

export function kustomizationIn(files: Snapshot, folder: string): string | undefined {
  return KUSTOMIZATION_FILES.map((name) => joinPath(folder, name)).find((path) => files.isFile(path));
}

/** `base`: a file of resources or a kustomization. `plugin`: one that configures generators or transformers. */
export type ReferenceRole = "base" | "plugin" | "file" | "chartHome";

// In lower case, since Kustomize reads field names in any case.
const ROLES: Record<string, ReferenceRole> = {
  ...{ resources: "base", bases: "base", components: "base" },
  ...{ generators: "plugin", transformers: "plugin", validators: "plugin", charthome: "chartHome" },
  ...{ path: "file", paths: "file", files: "file", envs: "file", env: "file", crds: "file", configurations: "file" },
  ...{ patchesstrategicmerge: "file", valuesfile: "file", additionalvaluesfiles: "file", targetfilepath: "file" },
  ...{ binaryfiles: "file" },
};
/** Their contents are data, whatever the keys are called. */
const OPAQUE =
  /^(valuesinline|metadata|commonlabels|commonannotations|pairs|annotations|options|fieldspecs|fields|target)$/;

export interface FileReference {
  role: ReferenceRole;
  /** A path, a URL, or the YAML itself. */
  text: string;
  /** Changes the entry in the object that it came from; null removes it. */
  replace(text: string | null): void;
}

/** The entries of a kustomization, or of a built-in plugin's configuration, that name other files. */
export function referencesIn(value: Json | undefined): FileReference[] {
  if (Array.isArray(value)) return value.flatMap(referencesIn);
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => {
    const name = key.toLowerCase().replaceAll("ſ", "s");
    const role = Object.hasOwn(ROLES, name) ? ROLES[name] : undefined;
    if (!role) return OPAQUE.test(name) ? [] : referencesIn(item);
    return [item]
      .flat()
      .flatMap((entry) => (typeof entry === "string" ? referenceOf(value, key, entry, role) : referencesIn(entry)));
  });
}

function referenceOf(owner: JsonObject, key: string, entry: string, role: ReferenceRole): FileReference {
  // A generator's file may be written as `name=path`.
  const prefix = /^(binary)?files$/i.test(key) ? (/^[^=/:]*=/.exec(entry)?.[0] ?? "") : "";
  const replace = (text: string | null): void => {
    const [current, next] = [owner[key], text === null ? [] : [prefix + text]];
    owner[key] = Array.isArray(current) ? current.flatMap((item) => (item === entry ? next : [item])) : next[0];
  };
  return { role, text: entry.slice(prefix.length), replace };
}

export function isRemote(text: string): boolean {
  return /^(git::|[a-z][\w+]*:\/\/|[\w.-]+@[\w.-]+[:/]|github\.com[:/])/i.test(text);
}

/** Kustomize's URL for a folder in a Git repository. */
export function parseRemoteBase(text: string): { url: string; path: string; revision: string } {
  const [address = "", query] = text
    .replace(/^git::/i, "")
    .replace(/^github\.com[:/]/i, "https://github.com/")
    .split("?");
  const parameters = new URLSearchParams(query);
  const [, host = "", rest = ""] = /^((?:[a-z+]+:\/\/)[^/]*\/|[^:/]*[:/])(.*)$/is.exec(address) ?? [];
  const [, repository = rest, path = ""] =
    /^(.*?_git\/[^/]+)(.*)$/.exec(rest) ??
    /^(.*?)\/\/(.*)$/.exec(rest) ??
    /^(.*?\.git)(\/.*|)$/.exec(rest) ??
    /^([^/]+\/[^/]+)(.*)$/.exec(rest) ??
    [];
  return {
    url: host + repository,
    path: joinPath(path),
    revision: parameters.get("ref") ?? parameters.get("version") ?? "HEAD",
  };
}
