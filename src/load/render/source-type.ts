import mergePatch from "json-merge-patch";
import { attempt, NotChecked, Refused } from "../../io/errors.ts";
import { type Source, sourceSchema } from "../../model/argocd/source.ts";
import { isObject } from "../../model/json.ts";
import { parseYaml, YamlError } from "../../model/kube/yaml.ts";
import { code } from "../../model/prose.ts";
import { joinPath } from "../../util/paths.ts";
import { parseObject } from "../parse.ts";
import type { Session } from "../session.ts";
import { directory } from "./directory.ts";
import { helm } from "./helm/helm.ts";
import type { Job, Renderer } from "./job.ts";
import { kustomize } from "./kustomize/kustomize.ts";
import { kustomizationIn } from "./kustomize/references.ts";
import { absentPlugin, discovers, matchesByName, pluginRenderer } from "./plugin/plugin.ts";

export interface SourceType {
  type: "helm" | "kustomize" | "directory" | "plugin";
  renderer: Renderer;
  plugin?: string;
}

const BUILT_IN = { helm, kustomize, directory };
/** Argo CD does not count these when it asks whether a block is empty. */
const UNCOUNTED = /^(force|label(Without|Include)|commonAnnotationsEnvsubst)/;

export function overrideFiles({ path, variables }: Job): string[] {
  return [".argocd-source.yaml", `.argocd-source-${variables.ARGOCD_APP_NAME}.yaml`].map((name) =>
    joinPath(path, name),
  );
}

function isEmpty(value: unknown): boolean {
  if (!isObject(value)) return Array.isArray(value) ? !value.length : !value;
  return Object.entries(value).every(
    ([key, item]) => UNCOUNTED.test(key) || (key === "jsonnet" ? isEmpty(item) : isBlank(item)),
  );
}

function isBlank(value: unknown): boolean {
  return typeof value === "object" && value ? !Object.keys(value).length : !value;
}

/** Drops empty blocks, as the controller does, then applies the override files, as repo-server does. */
export async function withOverrides(job: Job): Promise<Job> {
  let source: Source = { ...job.source };
  for (const block of ["helm", "kustomize", "directory"] as const)
    if (isEmpty(source[block])) source[block] = undefined;
  const { repoURL, path, chart, targetRevision } = source;
  for (const file of overrideFiles(job).filter((file) => job.files.isFile(file))) {
    try {
      const merged = mergePatch.apply(JSON.parse(JSON.stringify(source)), parseYaml(await job.files.text(file)) ?? {});
      source = {
        ...parseObject(sourceSchema, { ...(isObject(merged) ? merged : {}), repoURL }, file, { path: file }),
        path,
        chart,
        targetRevision,
      };
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      throw new Refused(`error while parsing source parameters: ${file}: ${error.message}`, {
        path: file,
        line: error.line,
      });
    }
  }
  return { ...job, source };
}

function unknownPlugin(name: string | undefined): SourceType {
  const which = name ? `the plugin ${code(name)}` : "a plugin that discovers it";
  const reason = new NotChecked(
    `syncplan does not have ${which}. Put its ${code("plugin.yaml")} in ${code("SYNCPLAN_PLUGINS")}.`,
  );
  return { type: "plugin", renderer: absentPlugin(reason), plugin: name };
}

async function pluginFor(job: Job, session: Session): Promise<SourceType | undefined> {
  const name = job.source.plugin?.name;
  for (const plugin of session.plugins.filter((candidate) => !name || candidate.name === name)) {
    const matches = await attempt(discovers(plugin, job, session));
    // A rule that may not be run leaves only a source that asks for a plugin in doubt.
    if (matches instanceof Error && !job.source.plugin) continue;
    if (matches instanceof Error)
      return { type: "plugin", renderer: absentPlugin(new NotChecked(matches.message)), plugin: name };
    if (matches ?? name) return { type: "plugin", renderer: pluginRenderer(plugin), plugin: plugin.name };
    if (name) throw new Refused(`could not find cmp-server plugin with name "${name}" supporting the given repository`);
  }
  const declared = name ? undefined : session.declaredPlugins.find((plugin) => matchesByName(plugin, job));
  return job.source.plugin || declared ? unknownPlugin(name ?? declared?.name) : undefined;
}

/** An explicit block wins; else a plugin's discovery rule, a kustomization, a chart, and last a plain folder. */
export async function sourceTypeOf(job: Job, session: Session): Promise<SourceType> {
  const explicit = (["kustomize", "helm", "directory", "plugin"] as const).filter((block) => job.source[block]);
  if (explicit.length > 1) throw new Refused(`multiple application sources defined: ${explicit.join(",")}`);
  const [block] = explicit;
  if (block && block !== "plugin") return { type: block, renderer: BUILT_IN[block] };
  const plugin = await pluginFor(job, session);
  if (plugin) return plugin;
  const type = kustomizationIn(job.files, job.path)
    ? "kustomize"
    : job.files.isFile(joinPath(job.path, "Chart.yaml"))
      ? "helm"
      : "directory";
  return { type, renderer: BUILT_IN[type] };
}
