import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { attempt, causeOf, UnusableInput } from "../io/errors.ts";
import type { RegoPolicies, RegoResult } from "../io/policy/conftest.ts";
import { runConftest } from "../io/policy/conftest.ts";
import { withTool } from "../io/tools/toolbox.ts";
import { CONFTEST } from "../io/tools/validators.ts";
import type { LoadRequest } from "../load/index.ts";
import type { Inputs } from "../model/inputs/inputs.ts";
import type { Problem } from "../model/inputs/problem.ts";
import { changedManifests, type Prediction } from "../predict/index.ts";

/** The package that sees the plan. Every other one sees each changed manifest. */
const PLAN_PACKAGE = "plan";

async function operatorsModules(folder: string | undefined): Promise<string[]> {
  if (!folder) return [];
  const names = await readdir(folder, { recursive: true }).catch((error) => {
    throw new UnusableInput(`SYNCPLAN_REGO: ${folder} cannot be read (${error.code}).`);
  });
  // A mounted ConfigMap repeats its files in hidden folders.
  const modules = names.filter((name) => /(?<!_test)\.rego$/.test(name) && !name.startsWith(".")).sort();
  return Promise.all(modules.map((name) => readFile(join(folder, name), "utf8")));
}

async function problemsUnder(policies: RegoPolicies, prediction: Prediction, request: LoadRequest): Promise<Problem[]> {
  const changed = changedManifests(prediction);
  const inputs = [
    JSON.parse(JSON.stringify(prediction.plan)),
    ...changed.flatMap(({ after, before }) => [after, before ?? {}]),
  ];
  const results = await withTool(CONFTEST, request, (tool, sandbox) => runConftest(policies, inputs, tool, sandbox));
  const about = (position: number): RegoResult[] =>
    results.filter(
      ({ index, regoPackage }) => index === position && (regoPackage === PLAN_PACKAGE) === (position === 0),
    );
  const problemOf = ({ regoPackage, denies, message }: RegoResult): Problem & { kind: "rego" } => ({
    kind: "rego",
    regoPackage,
    denies,
    output: message,
    isOld: false,
  });
  const ofManifests = changed.flatMap(({ application, ref, origin, before }, index) =>
    about(2 * index + 1).map((result) => ({
      ...problemOf(result),
      application,
      resource: ref,
      location: origin,
      isOld: before !== undefined && about(2 * index + 2).some(({ message }) => message === result.message),
    })),
  );
  return [...about(0).map(problemOf), ...ofManifests];
}

/** Runs the operator's Rego and the repository's apart, so that neither can change the other's rules. */
export async function regoProblems(inputs: Inputs, prediction: Prediction, request: LoadRequest): Promise<Problem[]> {
  const sets: RegoPolicies[] = [
    { modules: await operatorsModules(request.runtime.regoDir), version: "v1" },
    { modules: inputs.regoModules ?? [], version: inputs.config.rego.version },
  ];
  const problems: Problem[] = [];
  if (!prediction.draft.applications.length) return problems;
  for (const policies of sets.filter(({ modules }) => modules.length)) {
    const found = await attempt(problemsUnder(policies, prediction, request));
    problems.push(
      ...(found instanceof Error ? [{ kind: "not-validated", by: "rego", cause: causeOf(found) } as const] : found),
    );
  }
  return problems;
}
