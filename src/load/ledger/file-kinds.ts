import type { Config } from "../../model/config/config.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import type { InertReason } from "../../model/ledger.ts";
import { isWithin, joinPath, lineageOf, nameOf, parentOf } from "../../util/paths.ts";
import type { Discovery } from "../discover/discovery.ts";
import { VALUES_FILE } from "../discover/scan/buildables.ts";
import type { Scan } from "../discover/scan/scan.ts";
import { isIgnored } from "../discover/scan/scan.ts";
import { CONFIG_FILES } from "../open/config.ts";
import { NEEDS_PLUGIN } from "../render/directory/directory.ts";

const DOCUMENTATION = /\.(md|rst|adoc|txt|png|jpe?g|svg|gif)$|(^|\/)(LICENSE|CODEOWNERS)$/i;
const FORGE_FILE = /(^|\/)\.git\w+(\/|$)|^\.gitlab-ci\.ya?ml$/i;

/** Why a file that no Application reads can have no effect, whatever Applications are unknown. */
export function harmlessBecause(path: string, { ignore, rego, clusterManifests }: Config): InertReason | undefined {
  const own = [...CONFIG_FILES, ...rego.paths, ...clusterManifests.map((manifests) => manifests.path)];
  if (own.map((named) => joinPath(named)).some((named) => named && isWithin(path, named))) return "configuration";
  if (isIgnored(path, ignore)) return "ignored";
  if (DOCUMENTATION.test(path)) return "documentation";
  return FORGE_FILE.test(path) ? "not-a-manifest" : undefined;
}

/** A plugin may read data in any format. Files at the top and in dot folders configure other tools. */
export function isDataFile(path: string): boolean {
  return /^[^.].*\/.*\.(ya?ml|json|cue|toml|env|ini|properties|k|star|nix|dhall|pkl|tpl|tmpl|j2)$/.test(path);
}

/** `manifest` stands alone. `input` is for a chart, a kustomization, Jsonnet or Helmfile. */
export type DeployableKind = "manifest" | "input";

async function isManifest(path: string, { files }: Scan): Promise<boolean> {
  const text = /\.(ya?ml|json)$/.test(path) ? await files.text(path).catch(() => "") : "";
  return (
    ["apiVersion", "kind"].every((key) => new RegExp(`(^|[{,]\\s*)"?${key}"?:`, "m").test(text)) &&
    text.includes("metadata")
  );
}

/** Those of these paths that some Application could deploy, by what they are on either side. */
export async function deployableAmong(
  paths: readonly string[],
  { contexts }: Discovery,
): Promise<Map<string, DeployableKind>> {
  const kinds = new Map<string, DeployableKind>();
  if (!paths.length) return kinds;
  for (const { scan, buildables } of SIDES.map((side) => contexts[side])) {
    const { all, isPart } = await buildables();
    const buildFolders = new Set([...scan.charts, ...scan.kustomizations]);
    const read = new Set(all.flatMap(({ reads }) => reads));
    const toolFolders = new Set(
      scan.files
        .files()
        .filter((path) => NEEDS_PLUGIN.test(nameOf(path)))
        .map(parentOf),
    );
    const isInput = (path: string): boolean =>
      isPart(path) ||
      read.has(path) ||
      VALUES_FILE.test(path) ||
      /\.(jsonnet|libsonnet)$/.test(path) ||
      (/\.(ya?ml|gotmpl)$/.test(path) &&
        (buildFolders.has(parentOf(path)) || lineageOf(path).some((one) => toolFolders.has(one))));
    for (const path of paths.filter((one) => scan.files.entry(one))) {
      if (isInput(path)) kinds.set(path, "input");
      else if (!kinds.has(path) && (await isManifest(path, scan))) kinds.set(path, "manifest");
    }
  }
  return kinds;
}
