import { existsSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { delimiter, isAbsolute } from "node:path";
import { attempt, NotChecked } from "../../../io/errors.ts";
import type { Finished } from "../../../io/process/process.ts";
import { SYSTEM_PATH } from "../../../io/process/sandbox.ts";
import type { ToolName } from "../../../io/tools/catalog.ts";
import { DEFAULT_ARGOCD } from "../../../model/argocd/version.ts";
import { joinPath, nameOf } from "../../../util/paths.ts";
import type { RenderContext } from "../core/context.ts";
import { expand, type ManifestRequest } from "../core/source-renderer.ts";
import { REPO } from "../core/workspace.ts";
import type { Plugin, PluginCommand } from "./definition.ts";

export interface PluginRunner {
  /** The versions of the managed tools on its PATH. */
  versions: string[];
  network: boolean;
  run(command: PluginCommand, root: string, env: Record<string, string>): Promise<Finished>;
}

/** `ARGOCD_ENV_*`, `PARAM_*` and `ARGOCD_APP_PARAMETERS`, on top of `variables`. */
export function pluginEnvironment(
  { source: { plugin } }: ManifestRequest,
  variables: Record<string, string>,
): Record<string, string> {
  if (!plugin) return variables;
  const escaped = (name: string): string => name.toUpperCase().replace(/[^A-Z0-9_]/g, "_");
  const env: Record<string, string> = {
    ...variables,
    ARGOCD_APP_PARAMETERS: JSON.stringify(plugin.parameters ?? null),
  };
  for (const { name, value } of plugin.env ?? []) env[`ARGOCD_ENV_${name}`] = expand(value, variables);
  for (const { name, string, map = {}, array = [] } of plugin.parameters ?? []) {
    const base = `PARAM_${escaped(name)}`;
    if (string !== undefined) env[base] = string;
    for (const [key, value] of [...Object.entries(map), ...array.entries()])
      env[`${base}_${escaped(String(key))}`] = value;
  }
  return env;
}

/** Throws `NotChecked` where the operator does not let plugins run. */
export async function runnerFor(
  plugin: Plugin,
  request: ManifestRequest,
  context: RenderContext,
  argocdVersion = DEFAULT_ARGOCD,
): Promise<PluginRunner> {
  const { runtime, sandbox } = context;
  if (!runtime.unsandboxedPlugins && !(await sandbox.isolation()).program) {
    throw new NotChecked({ kind: "plugin-unsandboxed", plugin: plugin.name });
  }
  const usesHelmfile =
    plugin.text.includes("helmfile") ||
    request.files.children(request.path).some((file) => /^helmfile\./.test(nameOf(file)));
  const names: ToolName[] = ["helm", "kustomize", ...(usesHelmfile ? (["helmfile"] as const) : [])];
  const found = await Promise.all(names.map((name) => attempt(context.tools.bundledWith(argocdVersion, name))));
  const tools = found.flatMap((tool) => (tool instanceof Error ? [] : tool));
  const folders = [...(plugin.folder ? [plugin.folder] : []), ...runtime.path.split(delimiter).filter(isAbsolute)];
  const network = runtime.networkPlugins.includes(plugin.name) && !runtime.offline;
  const shown = folders.filter(
    (folder) => existsSync(folder) && !SYSTEM_PATH.split(":").includes(folder) && realpathSync(folder) !== "/",
  );
  return {
    versions: tools.map(({ version }) => version),
    network,
    run({ command, args }, root, env) {
      if (mkdirSync(`${root}/bin`, { recursive: true }))
        for (const { name, program } of tools) symlinkSync(program, `${root}/bin/${name}`);
      return sandbox.run({
        // `env` finds the command on the plugin's PATH, and exits with 127 when it is not there.
        program: "/usr/bin/env",
        args: ["--", ...command, ...args],
        root,
        cwd: `${root}/${joinPath(REPO, request.path)}`,
        env: { ...env, PATH: [`${root}/bin`, ...folders, SYSTEM_PATH].join(delimiter) },
        mounts: [...shown, ...tools.map(({ mount }) => mount)],
        network,
      });
    },
  };
}
