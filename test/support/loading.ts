import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { type LoadRequest, load } from "../../src/load/index.ts";
import { inspectSetup } from "../../src/load/setup.ts";
import { survey } from "../../src/load/survey.ts";
import type { ApplicationInput, Inputs } from "../../src/model/inputs/inputs.ts";
import type { Render } from "../../src/model/inputs/render.ts";
import { manifestOf } from "../../src/model/kube/document.ts";
import { describeAssumption } from "../../src/model/wording/assumption.ts";
import { describeCauses } from "../../src/model/wording/unchecked.ts";
import { problemFinding } from "../../src/predict/assemble/findings.ts";
import { toFinding } from "../../src/predict/assemble/qualify.ts";
import { GIT_ONLY } from "./git-only.ts";
import { type Files, Repository, tempFolder } from "./repository.ts";

type Env = Record<string, string>;
type Options = Partial<LoadRequest> & { env?: Env };

/** Lets a test download from its own servers, and from nowhere else. */
export const LOOPBACK = { SYNCPLAN_OFFLINE: "false", SYNCPLAN_ALLOWED_SOURCES: "127.0.0.1" };

/** Offline, with an empty cache and the machine's tools. An API server takes two seconds, so a test asks for one. */
export function environment(env: Env = {}) {
  const { PATH, HOME, XDG_CACHE_HOME, SYNCPLAN_TOOLS_DIR } = process.env;
  return {
    PATH,
    HOME,
    XDG_CACHE_HOME,
    SYNCPLAN_TOOLS_DIR,
    ...GIT_ONLY,
    SYNCPLAN_OFFLINE: "true",
    SYNCPLAN_API_SERVER: "off",
    SYNCPLAN_CACHE_DIR: tempFolder(),
    ...env,
  };
}

export function runtime(env: Env = {}, mode: "cli" | "service" = "cli") {
  return readRuntimeSettings(environment(env), mode);
}

export async function toolPath(name: string) {
  const { tools } = await inspectSetup({ runtime: runtime({ SYNCPLAN_API_SERVER: "auto" }) });
  return tools.find((tool) => tool.name === name)?.found?.program ?? name;
}

export async function helm(cwd: string, ...args: string[]) {
  const env = { HOME: tempFolder() };
  return execFileSync(await toolPath("helm"), args, { cwd, env, encoding: "utf8", stdio: "pipe" });
}

/** Adds the words that a report would give, so that a test can check a fact and what the user reads of it. */
function worded<T extends Pick<Inputs, "applications" | "assumptions"> & { problems?: Inputs["problems"] }>(loaded: T) {
  for (const render of loaded.applications.flatMap(({ base, head }) => [base?.renders.base, head?.renders.head])) {
    const causes = render?.status === "unchecked" ? [render.cause] : render?.status === "rendered" && render.partial;
    if (render && causes) Object.assign(render, { reason: describeCauses(...causes) });
  }
  return {
    ...loaded,
    problems: (loaded.problems ?? []).map((problem) => ({ ...toFinding(problemFinding(problem)), ...problem })),
    assumptions: loaded.assumptions.map(describeAssumption),
  };
}

export function loadBranch(repository: Repository, { env, ...request }: Options = {}) {
  return load({ repo: repository.path, base: "main", head: "change", runtime: runtime(env), ...request }).then(worded);
}

export function loadChange(base: Files, change: Files, options: Options = {}) {
  const repository = new Repository(base);
  repository.branch("change", change);
  return loadBranch(repository, options);
}

export function surveyOf(files: Files | Repository, { env, ...request }: Options = {}) {
  const { path } = files instanceof Repository ? files : new Repository(files);
  return survey({ repo: path, head: "main", runtime: runtime(env), ...request }).then(worded);
}

export async function namesIn(files: Files, options: Options = {}) {
  return (await surveyOf(files, options)).applications.map(({ name, instance }) =>
    instance === "default" ? name : `${instance}/${name}`,
  );
}

/** The render of the first Application. */
export async function renderOf(files: Files | Repository, options: Options = {}) {
  return (await surveyOf(files, options)).applications[0]?.head?.renders.head as Render;
}

export function manifests(render: Render | undefined) {
  expect(render).toMatchObject({ status: "rendered" });
  return render?.status === "rendered" ? render.documents.map(manifestOf) : [];
}

/** The data of all its ConfigMaps. */
export function dataOf(render: Render | undefined): Record<string, string> {
  return Object.assign({}, ...manifests(render).map(({ data }) => data));
}

export function selected({ applications }: Inputs, selection: ApplicationInput["selection"] = "affected") {
  return applications.filter((input) => input.selection === selection).map(({ name }) => name);
}

export function named({ applications }: Pick<Inputs, "applications">, name: string) {
  return applications.find((input) => input.name === name) as ApplicationInput;
}
