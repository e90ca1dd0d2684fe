import { NotChecked, Refused } from "../../../io/errors.ts";
import { code } from "../../../model/prose.ts";
import { isGlob, joinPath } from "../../../util/paths.ts";
import type { Session } from "../../session.ts";
import { capabilitiesOf } from "../capabilities.ts";
import { expand, type Job, type Recipe, type Renderer, type Target } from "../job.ts";
import { mayVary } from "../unstable.ts";
import { REPO, Workspace } from "../workspace.ts";
import { type Chart, chartAt, usesFiles } from "./chart.ts";
import { buildDependencies } from "./dependencies.ts";
import { documentsOfOutput, locateFailure } from "./output.ts";
import { fileParametersOf, inlineValues, loadFile, namedPaths, valueFilesOf } from "./values.ts";

function escapeCommas(value: string): string {
  return value.startsWith("{") && value.endsWith("}") ? value : value.replace(/(?<!\\),/g, "\\,");
}

function parameterFlags({ source, variables }: Job): string[] {
  return [false, true].flatMap((asString) => {
    const chosen = (source.helm?.parameters ?? []).filter(({ forceString = false }) => forceString === asString);
    const lastOfEach = new Map(chosen.map(({ name, value }) => [name, escapeCommas(expand(value, variables))]));
    return [...lastOfEach].flatMap(([name, value]) => [asString ? "--set-string" : "--set", `${name}=${value}`]);
  });
}

/** Values can be templates too, through `tpl`. */
function chartReads(chart: Chart, job: Job, values: readonly string[]): string[] {
  return [JSON.stringify(job.source.helm ?? ""), ...values].some(usesFiles)
    ? [chart.path, ...chart.reads]
    : chart.reads;
}

async function reads(job: Job, session: Session): Promise<string[]> {
  const named = namedPaths(job, job.files);
  const [chart, ...values] = await Promise.all([
    chartAt(job.files, job.path, session),
    ...named.map((path) => job.files.text(path)),
  ]);
  return [...chartReads(chart, job, values), ...named];
}

async function prepare(job: Job, target: Target, session: Session): Promise<Recipe> {
  const { helm: options = {} } = job.source;
  const [named, parameters] = [valueFilesOf(job), fileParametersOf(job)];
  if (parameters.some(({ name }) => /[=,]/.test(name))) {
    throw new NotChecked(
      `A name in ${code("fileParameters")} holds = or a comma, and so could name another file. Rename it.`,
    );
  }
  if (options.version && options.version !== "v3")
    throw new Refused(`helm chart version '${options.version}' is not supported`);
  const chart = await chartAt(job.files, job.path, session);
  const [tool, capabilities, dependencies, loaded] = await Promise.all([
    session.tools.get("helm"),
    capabilitiesOf(target, session, options),
    buildDependencies(chart, session),
    Promise.all([...named, ...parameters].map((file) => loadFile(file, session))),
  ]);
  const texts = loaded.map(({ content }) => content?.toString() ?? "");

  const workspace = new Workspace().mount(REPO, job.files, chartReads(chart, job, texts));
  const charts = joinPath(REPO, job.files.resolve(joinPath(job.path, "charts"))?.path ?? job.path);
  for (const { name, version, files, path } of dependencies.built) {
    workspace.archive(`${charts}/${`${name}-${version}`.replaceAll("/", "")}.tgz`, files, path);
  }

  const args = [
    "template",
    ".",
    "--name-template",
    options.releaseName || (job.variables.ARGOCD_APP_NAME ?? "").replace(/^.*_/, ""),
  ];
  const namespace = options.namespace || job.variables.ARGOCD_APP_NAMESPACE;
  if (namespace) args.push("--namespace", namespace);
  args.push(
    "--kube-version",
    capabilities.kubeVersion,
    "--api-versions",
    capabilities.apiVersions,
    ...parameterFlags(job),
  );
  // Helm splits these flags at commas, so it gets copies under names of ours.
  const up = "../".repeat(joinPath(REPO, job.path).split("/").length);
  for (const [index, { path, content }] of loaded.entries()) {
    const parameter = parameters[index - named.length];
    if (!content && !parameter && options.ignoreMissingValueFiles) continue;
    if (!content && isGlob(path)) throw new Refused(`values file glob "${path}" matched no files`);
    if (content) workspace.write(`given/${index}.yaml`, content);
    args.push(
      ...(parameter
        ? ["--set-file", `${parameter.name}=${up}given/${index}.yaml`]
        : ["--values", `${up}given/${index}.yaml`]),
    );
  }
  const inline = inlineValues(job);
  if (inline) workspace.write("given/inline.yaml", inline);
  if (inline) args.push("--values", `${up}given/inline.yaml`);
  if (!options.skipCrds) args.push("--include-crds");
  if (options.skipSchemaValidation) args.push("--skip-schema-validation");
  if (options.skipTests) args.push("--skip-tests");

  const paths = loaded.map(({ path }) => path);
  const schemaUrl = (message: string): string | undefined =>
    /dial tcp|proxyconnect/.test(message)
      ? "Its values schema refers to a URL, and Helm runs without a network. Copy the schema into the chart."
      : undefined;
  return {
    key: ["helm", tool.version, job.path, args, paths],
    workspace,
    mayVary: [chart, ...dependencies.built].some((one) => one.mayVary) || [inline, ...texts].some(mayVary),
    missing: dependencies.missing,
    placeholders: loaded.some(({ encrypted }) => encrypted),
    charts: dependencies.remote,
    excuse: schemaUrl,
    writesNothing: true,
    async run(root) {
      const cwd = `${root}/${joinPath(REPO, job.path)}`;
      const result = await session.sandbox.run({ program: tool.program, args, root, cwd, mounts: [tool.mount] });
      if (result.code === 0) return documentsOfOutput(result.stdout, chart, session.documents);
      const message = result.stderr
        .slice(Math.max(result.stderr.search(/^Error: /m), 0))
        .replace(/(?:\.\.\/)+given\/(\w+)\.yaml/g, (_, index) => paths[index] ?? "source.helm.values")
        .replace(/\s*Use --debug flag.*/s, "")
        .trim();
      throw new Refused(message, locateFailure(message, chart, paths));
    },
  };
}

export const helm: Renderer = { reads, prepare };
