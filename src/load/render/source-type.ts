import { attempt, NotChecked, Refused } from "../../io/errors.ts";
import { joinPath } from "../../util/paths.ts";
import type { RenderContext } from "./core/context.ts";
import type { ManifestRequest, SourceRenderer } from "./core/source-renderer.ts";
import { directory } from "./directory/directory.ts";
import { helm } from "./helm/helm.ts";
import { kustomize } from "./kustomize/kustomize.ts";
import { kustomizationIn } from "./kustomize/references.ts";
import type { Plugin } from "./plugin/definition.ts";
import { equivalentOf, equivalentRenderer } from "./plugin/equivalent.ts";
import { absentPlugin, discovers, matchesByName, pluginRenderer } from "./plugin/plugin.ts";

export interface SourceType {
  type: "helm" | "kustomize" | "directory" | "plugin";
  renderer: SourceRenderer;
  plugin?: string;
}

const BUILT_IN = { helm, kustomize, directory };

function builtIn(type: keyof typeof BUILT_IN): SourceType {
  return { type, renderer: BUILT_IN[type] };
}

/** Tells which renderer Argo CD would use for a source. */
export class SourceTypes {
  readonly #context: RenderContext;
  readonly #plugins: readonly Plugin[];
  readonly #declaredPlugins: readonly Plugin[];

  /** `plugins` are the operator's. `declaredPlugins` are those that the repository defines, which are never run. */
  constructor(context: RenderContext, plugins: readonly Plugin[], declaredPlugins: readonly Plugin[]) {
    this.#context = context;
    this.#plugins = plugins;
    this.#declaredPlugins = declaredPlugins;
  }

  /** A plugin's discovery rule can depend on any file in a source's folder. */
  get hasPlugins(): boolean {
    return this.#plugins.length > 0;
  }

  /** An explicit block wins; else a plugin's discovery rule, a kustomization, a chart, and last a plain folder. */
  async of(request: ManifestRequest): Promise<SourceType> {
    const { source, files, path } = request;
    const explicit = (["kustomize", "helm", "directory", "plugin"] as const).filter((block) => source[block]);
    if (explicit.length > 1) throw new Refused(`multiple application sources defined: ${explicit.join(",")}`);
    const [block] = explicit;
    if (block && block !== "plugin") return builtIn(block);
    const plugin = await this.#findPlugin(request);
    if (plugin) return plugin;
    if (kustomizationIn(files, path)) return builtIn("kustomize");
    return builtIn(files.isFile(joinPath(path, "Chart.yaml")) ? "helm" : "directory");
  }

  async #findPlugin(request: ManifestRequest): Promise<SourceType | undefined> {
    const asked = request.source.plugin;
    const name = asked?.name;
    for (const plugin of this.#plugins.filter((candidate) => !name || candidate.name === name)) {
      const matches = await attempt(discovers(plugin, request, this.#context));
      // A discovery rule that cannot be run matters only to a source that asks for a plugin.
      if (matches instanceof Error && !asked) continue;
      if (matches instanceof Error) return { type: "plugin", renderer: absentPlugin(matches), plugin: name };
      if (matches ?? name) return { type: "plugin", renderer: pluginRenderer(plugin), plugin: plugin.name };
      if (name)
        throw new Refused(`could not find cmp-server plugin with name "${name}" supporting the given repository`);
    }
    const declared = this.#declaredPlugins.find((plugin) =>
      name ? plugin.name === name : matchesByName(plugin, request),
    );
    return asked || declared ? this.#withoutPlugin(name ?? declared?.name, declared) : undefined;
  }

  #withoutPlugin(name: string | undefined, declared: Plugin | undefined): SourceType {
    const { plugins } = this.#context.repos.config;
    const configured = name && Object.hasOwn(plugins, name) ? plugins[name] : undefined;
    if (configured) {
      const type = configured.helm ? "helm" : configured.kustomize ? "kustomize" : "directory";
      return { type, renderer: equivalentRenderer(BUILT_IN[type], configured), plugin: name };
    }
    const equivalent = declared && equivalentOf(declared);
    const reason = new NotChecked({ kind: "plugin-missing", plugin: name, ...(equivalent && { equivalent }) });
    return { type: "plugin", renderer: absentPlugin(reason), plugin: name };
  }
}
