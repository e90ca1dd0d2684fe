import { NotChecked, Refused } from "../../../io/errors.ts";
import { ONE_THREAD } from "../../../io/process/sandbox.ts";
import { isGlob, joinPath } from "../../../util/paths.ts";
import { type Chart, usesFiles } from "../core/chart.ts";
import { mergeClusterChecks } from "../core/cluster-checks.ts";
import type { RenderContext } from "../core/context.ts";
import { expand, type ManifestRequest, type Recipe, type SourceRenderer } from "../core/source-renderer.ts";
import type { RenderTarget } from "../core/target.ts";
import { isOlderThan } from "../core/target.ts";
import { mayVary } from "../core/unstable.ts";
import { REPO, Workspace } from "../core/workspace.ts";
import { buildDependencies } from "./dependencies.ts";
import { documentsOfOutput, locateFailure } from "./output.ts";
import { fileParametersOf, inlineValues, loadFile, namedPaths, valueFilesOf } from "./values.ts";

function escapeCommas(value: string): string {
  return value.startsWith("{") && value.endsWith("}") ? value : value.replace(/(?<!\\),/g, "\\,");
}

function parameterFlags({ source, variables }: ManifestRequest): string[] {
  return [false, true].flatMap((asString) => {
    const chosen = (source.helm?.parameters ?? []).filter(({ forceString = false }) => forceString === asString);
    const lastOfEach = new Map(chosen.map(({ name, value }) => [name, escapeCommas(expand(value, variables))]));
    return [...lastOfEach].flatMap(([name, value]) => [asString ? "--set-string" : "--set", `${name}=${value}`]);
  });
}

/** Values can be templates too, through `tpl`. */
function chartReads(chart: Chart, request: ManifestRequest, values: readonly string[]): string[] {
  return [JSON.stringify(request.source.helm ?? ""), ...values].some(usesFiles)
    ? [chart.path, ...chart.reads]
    : chart.reads;
}

async function reads(request: ManifestRequest, context: RenderContext): Promise<string[]> {
  const named = namedPaths(request, request.files);
  const [chart, ...values] = await Promise.all([
    context.charts.read(request.files, request.path),
    ...named.map((path) => request.files.text(path)),
  ]);
  return [...chartReads(chart, request, values), ...named];
}

async function prepare(request: ManifestRequest, target: RenderTarget, context: RenderContext): Promise<Recipe> {
  const { helm: options = {} } = request.source;
  const { argocd } = target;
  const named = valueFilesOf(request, argocd);
  const parameters = fileParametersOf(request);
  if (parameters.some(({ name }) => /[=,]/.test(name))) {
    throw new NotChecked({ kind: "file-parameter-name" });
  }
  const supported = isOlderThan("3.5", argocd) ? ["v3"] : ["v3", "v4"];
  if (options.version && !supported.includes(options.version))
    throw new Refused(`helm chart version '${options.version}' is not supported`);
  const chart = await context.charts.read(request.files, request.path);
  const [tool, capabilities, dependencies, loaded] = await Promise.all([
    context.tools.bundledWith(target.argocd.version, "helm"),
    context.capabilities.of(target, options),
    buildDependencies(chart, context, options.passCredentials),
    Promise.all([...named, ...parameters].map((file) => loadFile(file, context))),
  ]);
  const texts = loaded.map(({ content }) => content?.toString() ?? "");

  const workspace = new Workspace().mount(REPO, request.files, chartReads(chart, request, texts));
  const charts = joinPath(REPO, request.files.resolve(joinPath(request.path, "charts"))?.path ?? request.path);
  for (const { name, version, files, path } of dependencies.built) {
    workspace.archive(`${charts}/${`${name}-${version}`.replaceAll("/", "")}.tgz`, files, path);
  }

  const args = [
    "template",
    ".",
    "--name-template",
    options.releaseName || (request.variables.ARGOCD_APP_NAME ?? "").replace(/^.*_/, ""),
  ];
  const namespace = options.namespace || request.variables.ARGOCD_APP_NAMESPACE;
  if (namespace) args.push("--namespace", namespace);
  args.push(
    "--kube-version",
    capabilities.kubeVersion,
    "--api-versions",
    capabilities.apiVersions,
    ...parameterFlags(request),
  );
  // Helm splits these flags at commas, so it gets copies under names of ours.
  const up = "../".repeat(joinPath(REPO, request.path).split("/").length);
  for (const [index, { path, content }] of loaded.entries()) {
    const parameter = parameters[index - named.length];
    if (!content && !parameter && options.ignoreMissingValueFiles) continue;
    if (!content && isGlob(path) && !isOlderThan("3.4", argocd))
      throw new Refused(`values file glob "${path}" matched no files`);
    if (content) workspace.write(`given/${index}.yaml`, content);
    args.push(
      ...(parameter
        ? ["--set-file", `${parameter.name}=${up}given/${index}.yaml`]
        : ["--values", `${up}given/${index}.yaml`]),
    );
  }
  const inline = inlineValues(request);
  if (inline) workspace.write("given/inline.yaml", inline);
  if (inline) args.push("--values", `${up}given/inline.yaml`);
  if (!options.skipCrds) args.push("--include-crds");
  // Argo CD and Helm learnt this at the same time.
  if (options.skipSchemaValidation && !isOlderThan("2.14", argocd)) args.push("--skip-schema-validation");
  if (options.skipTests) args.push("--skip-tests");

  const paths = loaded.map(({ path }) => path);
  return {
    key: ["helm", tool.version, request.path, args, paths],
    workspace,
    tools: [tool],
    mayVary: [chart, ...dependencies.built].some((one) => one.mayVary) || [inline, ...texts].some(mayVary),
    clusterChecks: mergeClusterChecks([chart, ...dependencies.built].map((one) => one.clusterChecks)),
    missing: dependencies.missing,
    placeholders: loaded.some(({ encrypted }) => encrypted),
    charts: dependencies.remote,
    ourFault: (message) => (/dial tcp|proxyconnect/.test(message) ? { kind: "remote-schema" } : undefined),
    writesNothing: true,
    async run(root) {
      const cwd = `${root}/${joinPath(REPO, request.path)}`;
      const result = await context.sandbox.run({
        program: tool.program,
        args,
        root,
        cwd,
        env: ONE_THREAD,
        mounts: [tool.mount],
      });
      if (result.code === 0) return documentsOfOutput(result.stdout, chart, context.documents);
      const message = result.stderr
        .slice(Math.max(result.stderr.search(/^Error: /m), 0))
        .replace(/(?:\.\.\/)+given\/(\w+)\.yaml/g, (_, index) => paths[index] ?? "source.helm.values")
        .replace(/\s*Use --debug flag.*/s, "")
        .trim();
      throw new Refused(message, locateFailure(message, chart, paths));
    },
  };
}

export const helm: SourceRenderer = { reads, prepare };
