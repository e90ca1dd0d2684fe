import { attempt, type LoadError, NotChecked, Refused } from "../../../io/errors.ts";
import type { Document } from "../../../model/kube/document.ts";
import { YamlError } from "../../../model/kube/yaml.ts";
import { keyOf } from "../../../util/hash.ts";
import { escapes, globBase, isWithin, joinPath, parentOf } from "../../../util/paths.ts";
import { clusterChecksIn, mergeClusterChecks } from "../core/cluster-checks.ts";
import type { RenderContext } from "../core/context.ts";
import { lineAt } from "../core/documents.ts";
import { isEncrypted } from "../core/sops.ts";
import type { ManifestRequest, Recipe, SourceRenderer } from "../core/source-renderer.ts";
import type { RenderTarget } from "../core/target.ts";
import { mayVary } from "../core/unstable.ts";
import { REPO, Workspace } from "../core/workspace.ts";
import { Assembly } from "../kustomize/fetch.ts";
import { kustomizeReads } from "../kustomize/kustomize.ts";
import { kustomizationIn } from "../kustomize/references.ts";
import { walkKustomization } from "../kustomize/tree.ts";
import type { Plugin } from "./definition.ts";
import { pluginEnvironment, runnerFor } from "./runner.ts";

/** Messages that show that a plugin failed for lack of something that it would have in Argo CD. */
const UNMET_NEEDS = [
  ["cluster", /cluster unreachable|kubeconfig|localhost:8080|no configuration has been provided/i],
  ["network", /dial tcp|proxyconnect|could not resolve|failed to connect|transport '\w+' not allowed|no such host/i],
  ["secret", /\bsops\b|helm-secrets|"secrets"|decrypt|\bvault\b/i],
  ["program", /exit status 12[67]|executable file not found|: (command )?not found/],
] as const;
const UP_AND_OUT = /(?:\.\.\/)+[^\s"'`,:;()[\]<>|&]*/g;

/** Whether its `fileName` or `find.glob` matches; undefined when it has neither. */
export function matchesByName({ spec: { discover } }: Plugin, { files, path }: ManifestRequest): boolean | undefined {
  const pattern = discover.fileName || discover.find.glob;
  if (!pattern) return undefined;
  const glob = joinPath(path.replace(/[*?[\]{}]/g, "\\$&"), pattern);
  return (
    files.stat(joinPath(path, pattern)) !== undefined ||
    files.glob(glob, discover.fileName ? "path" : "doublestar").length > 0
  );
}

/** Whether its discovery rule matches; undefined when it has none. */
export async function discovers(
  plugin: Plugin,
  request: ManifestRequest,
  context: RenderContext,
): Promise<boolean | undefined> {
  const { find } = plugin.spec.discover;
  const byName = matchesByName(plugin, request);
  if (byName !== undefined || !find.command.length) return byName;
  const workspace = new Workspace().mount(REPO, request.files, [request.path]);
  const env = pluginEnvironment(request, steadyVariables(request, plugin.text));
  const answer = await context.cache.through(keyOf("discover", plugin.id, workspace.key(), env), async () => {
    const runner = await runnerFor(plugin, request, context);
    return context.processes(() =>
      context.sandbox.within(async (root) => {
        await workspace.materialize(root);
        const { code, stdout } = await runner.run(find, root, env);
        return Buffer.from(code === 0 && stdout.toString().trim() ? "yes" : "");
      }),
    );
  });
  return answer.length > 0;
}

/** The commit changes with every push, so it is left out unless something reads it. */
function steadyVariables({ variables, source }: ManifestRequest, texts: string): Record<string, string> {
  if ((texts + JSON.stringify(source)).includes("ARGOCD_APP_REVISION")) return variables;
  const zeroed = ([name, value]: [string, string]): [string, string] => [
    name,
    name.startsWith("ARGOCD_APP_REVISION") ? value.replace(/./g, "0") : value,
  ];
  return Object.fromEntries(Object.entries(variables).map(zeroed));
}

/** Its folder, and whatever a `../` in there, in its definition or in its parameters points to. It may read more. */
async function likelyReads(request: ManifestRequest, context: RenderContext, definition = ""): Promise<string[]> {
  const paths = new Set([
    request.path,
    ...(kustomizationIn(request.files, request.path) ? await kustomizeReads(request, context) : []),
  ]);
  const follow = (text: string, folder: string): void => {
    for (const [written] of text.matchAll(UP_AND_OUT)) {
      const path = joinPath(folder, /[*?{$]/.test(written) ? globBase(written.replace("$", "*")) : written);
      if (!escapes(path) && !isWithin(folder, path)) paths.add(path);
    }
  };
  follow(`${definition} ${JSON.stringify(request.source.plugin ?? "")}`.replaceAll("\\", " "), request.path);
  for (const path of paths) {
    const files = request.files.files(path).filter((file) => !file.endsWith(".md"));
    const texts = await Promise.all(files.map((file) => request.files.text(file)));
    for (const [index, file] of files.entries()) follow(texts[index] ?? "", parentOf(file));
  }
  return [...paths];
}

function readOutput(stdout: Buffer, context: RenderContext): Document[] {
  return [...context.documents.split(stdout)].flatMap(({ bytes, offset }) => {
    try {
      return context.documents.read(bytes);
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      const line = lineAt(stdout, offset) + (error.line ?? 1) - 1;
      const advice = "A plugin must print only YAML or JSON there, and send its messages to stderr";
      throw new Refused(`stray text on the plugin's stdout, near line ${line} (${error.message}). ${advice}`);
    }
  });
}

async function prepare(
  plugin: Plugin,
  request: ManifestRequest,
  target: RenderTarget,
  context: RenderContext,
): Promise<Recipe> {
  const runner = await runnerFor(plugin, request, context, target.argocd.version);
  const likely = await likelyReads(request, context, plugin.text);
  const contents = await Promise.all(
    likely.flatMap((path) => request.files.files(path)).map((file) => request.files.read(file)),
  );
  const texts = contents.map((content) => content?.toString() ?? "").join("\n");
  // Like Argo CD, it gets the whole repository. Prose is left out, so that editing it keeps the cache.
  const others = request.files
    .files()
    .filter(
      (file) => !file.endsWith(".md") && request.files.isFile(file) && request.files.entry(file)?.type !== "link",
    );
  const workspace = new Workspace().mount(REPO, request.files, [...likely, ...others]);
  const assembly = new Assembly(workspace, request.side, context);
  if (plugin.text.includes("kustomize") && !runner.network && kustomizationIn(request.files, request.path)) {
    const failure = await attempt(
      assembly.add(REPO, request.files, await walkKustomization(request.files, request.path)),
    );
    if (failure instanceof NotChecked) throw failure;
  }
  const { kubeVersion, apiVersions } = await context.capabilities.of(target);
  const env = pluginEnvironment(request, {
    ...steadyVariables(request, plugin.text + texts),
    KUBE_VERSION: kubeVersion,
    KUBE_API_VERSIONS: apiVersions,
  });
  const origin = {
    path:
      kustomizationIn(request.files, request.path) ??
      request.files.children(request.path).find((file) => request.files.isFile(file)) ??
      request.path,
  };
  return {
    key: ["plugin", plugin.id, runner.versions, request.path, env],
    workspace,
    floats: runner.network,
    mayVary: assembly.mayVary || mayVary(texts),
    clusterChecks: mergeClusterChecks([clusterChecksIn(texts), ...assembly.clusterChecks]),
    missing: assembly.missing,
    charts: assembly.charts,
    placeholders:
      assembly.placeholders ||
      /vault|avp/.test(plugin.name) ||
      /<(path:|[\w-]+#)|avp\.kubernetes\.io/.test(texts) ||
      isEncrypted(Buffer.from(texts)),
    ourFault(message) {
      const need = UNMET_NEEDS.find(([, pattern]) => pattern.test(message))?.[0];
      return need && { kind: "plugin-needs", plugin: plugin.name, need };
    },
    async run(root) {
      let stdout: Buffer = Buffer.alloc(0);
      for (const step of [plugin.spec.init, plugin.spec.generate].filter(({ command }) => command.length)) {
        const result = await runner.run(step, root, env);
        if (result.code !== 0)
          throw new Refused(`plugin failed, exit status ${result.code}: ${result.stderr.trim().slice(-1800)}`, origin);
        stdout = result.stdout;
      }
      return readOutput(stdout, context).map((document) => ({ ...document, origin }));
    },
  };
}

export function pluginRenderer(plugin: Plugin): SourceRenderer {
  return {
    reads: (request, context) => likelyReads(request, context, plugin.text),
    prepare: (request, target, context) => prepare(plugin, request, target, context),
  };
}

/** For a source whose plugin we do not have, or may not run. */
export function absentPlugin(reason: LoadError): SourceRenderer {
  return { reads: (request, context) => likelyReads(request, context), prepare: () => Promise.reject(reason) };
}
