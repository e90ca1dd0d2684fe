import { basename } from "node:path";
import type { PluginEquivalent } from "../../../model/config/discovery.ts";
import type { PluginSetting } from "../../../model/unchecked.ts";
import type { ManifestRequest, SourceRenderer } from "../core/source-renderer.ts";
import type { Plugin, PluginCommand } from "./definition.ts";

/** Given to a variable that the plugin takes from its sidecar's environment. It is valid as a name and as a host. */
const PLACEHOLDER = "placeholder";
const PLAIN_WORDS = /^[\w ./=:@-]+$/;
const JSONNET_VARIABLES: Readonly<Record<string, "extVars" | "tlas">> = {
  "--ext-str": "extVars",
  "-V": "extVars",
  "--tla-str": "tlas",
  "-A": "tlas",
};

/** The one program that it runs, with its arguments. Undefined for a script with a pipe, a variable or a second line. */
function wordsOf({ command, args }: PluginCommand): string[] | undefined {
  const [program = "", flag, script, ...rest] = [...command, ...args];
  const isScript = /^(ba)?sh$/.test(basename(program)) && flag === "-c" && !rest.length;
  const line = isScript ? (script ?? "").trim() : [...command, ...args].join(" ");
  return PLAIN_WORDS.test(line) ? line.split(/ +/) : undefined;
}

function kustomizeBuild(args: string[]): PluginSetting | undefined {
  const flags = args.filter((word) => !/^\.\/?$/.test(word));
  const namesFolder = flags.some(
    (word, index) => !word.startsWith("-") && !/^--(load|helm)[\w-]+$/.test(flags[index - 1] ?? ""),
  );
  return namesFolder ? undefined : { kustomize: {}, buildOptions: flags.join(" ") };
}

function jsonnet(args: string[]): PluginSetting | undefined {
  const variables: Partial<Record<"extVars" | "tlas", { name: string; value: string }[]>> = {};
  const others: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? "";
    const kind = Object.hasOwn(JSONNET_VARIABLES, word) ? JSONNET_VARIABLES[word] : undefined;
    if (kind) {
      const [name = "", value = PLACEHOLDER] = (args[++index] ?? "").split(/=(.*)/);
      variables[kind] = [...(variables[kind] ?? []), { name, value }];
    } else if (word !== "--yaml-stream" && word !== "-y") others.push(word);
  }
  const [file, extra] = others;
  if (extra || !file || !/^(\.\/)?[\w.-]+\.jsonnet$/.test(file)) return undefined;
  return { directory: { include: basename(file), jsonnet: variables } };
}

/** For a plugin that does no more than call Kustomize or Jsonnet once. */
export function equivalentOf({ spec }: Plugin): PluginSetting | undefined {
  const [program = "", ...args] = (!spec.init.command.length && wordsOf(spec.generate)) || [];
  if (basename(program) === "jsonnet") return jsonnet(args);
  return basename(program) === "kustomize" && args[0] === "build" ? kustomizeBuild(args.slice(1)) : undefined;
}

/** Renders a plugin's sources with a built-in renderer, so that no command from the repository is run. */
export function equivalentRenderer(
  builtIn: SourceRenderer,
  { buildOptions, ...block }: PluginEquivalent,
): SourceRenderer {
  const rewritten = (request: ManifestRequest): ManifestRequest => ({
    ...request,
    source: { ...request.source, plugin: undefined, ...block },
  });
  return {
    reads: (request, context) => builtIn.reads(rewritten(request), context),
    prepare(request, target, context) {
      const argocd = { ...target.argocd, buildOptions: buildOptions ?? target.argocd.buildOptions };
      return builtIn.prepare(rewritten(request), { ...target, argocd }, context);
    },
  };
}
