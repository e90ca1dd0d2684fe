import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { assetPath } from "../../../io/assets.ts";
import { UnusableInput } from "../../../io/errors.ts";
import type { RuntimeSettings } from "../../../io/settings/settings.ts";
import type { Json } from "../../../model/json.ts";
import { decodeText, parseYaml, YamlError } from "../../../model/kube/yaml.ts";
import { keyOf } from "../../../util/hash.ts";

const READY_PLUGINS = assetPath("plugins");

const words = z.array(z.coerce.string()).default([]);
const command = z.object({ command: words, args: words });

const pluginSchema = z.object({
  metadata: z.object({ name: z.string().min(1) }),
  spec: z.object({
    version: z.coerce.string().optional(),
    init: command.prefault({}),
    generate: command.refine((generate) => generate.command.length, "it needs a command"),
    discover: z
      .object({ fileName: z.string().optional(), find: command.extend({ glob: z.string().optional() }).prefault({}) })
      .prefault({}),
  }),
});

export type PluginCommand = z.infer<typeof command>;

export interface Plugin {
  /** As an Application names it: with `-VERSION`, if it has one. */
  name: string;
  spec: z.infer<typeof pluginSchema>["spec"];
  /** The operator's folder for it, which may hold scripts. */
  folder?: string;
  /** The definition and its scripts, as one text. */
  text: string;
  id: string;
}

/** Throws `ZodError`. */
export function pluginOf(definition: Json, folder?: string, scripts = ""): Plugin {
  const { metadata, spec } = pluginSchema.parse(definition);
  const text = JSON.stringify(spec) + scripts;
  return {
    name: spec.version ? `${metadata.name}-${spec.version}` : metadata.name,
    spec,
    folder,
    text,
    id: keyOf(text),
  };
}

function readPlugin(folder: string): Plugin {
  const file = join(folder, "plugin.yaml");
  try {
    const others = readdirSync(folder)
      .sort()
      .map((name) => join(folder, name));
    const scripts = others.filter((path) => path !== file && statSync(path).isFile() && statSync(path).size < 2 ** 20);
    return pluginOf(
      parseYaml(decodeText(readFileSync(file))),
      folder,
      scripts.map((path) => readFileSync(path, "utf8")).join("\n"),
    );
  } catch (error) {
    if (error instanceof z.ZodError)
      throw new UnusableInput(`${file}: ${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}`);
    if (error instanceof YamlError) throw new UnusableInput(`${file}:${error.line ?? 1}: ${error.message}`);
    throw error;
  }
}

function foldersIn(root: string): string[] {
  return readdirSync(root).filter((name) => existsSync(join(root, name, "plugin.yaml")));
}

/** The operator's own definitions, then the ready ones that it turned on, in the order in which discovery tries them. */
export function readPlugins({ pluginsDir, readyPlugins }: RuntimeSettings): Plugin[] {
  if (pluginsDir && !existsSync(pluginsDir))
    throw new UnusableInput(`SYNCPLAN_PLUGINS: there is no folder ${pluginsDir}`);
  const unknown = readyPlugins.find((name) => !foldersIn(READY_PLUGINS).includes(name));
  if (unknown)
    throw new UnusableInput(
      `SYNCPLAN_READY_PLUGINS: "${unknown}" is not one of ${foldersIn(READY_PLUGINS).join(", ")}`,
    );
  const own = pluginsDir ? foldersIn(pluginsDir).map((name) => readPlugin(join(pluginsDir, name))) : [];
  own.sort((a, b) => (a.name < b.name ? -1 : 1));
  return [...own, ...readyPlugins.map((name) => readPlugin(join(READY_PLUGINS, name)))];
}
