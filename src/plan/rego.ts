import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { attempt, causeOf, NotChecked, UnusableInput } from "../io/errors.ts";
import type { RegoResult } from "../io/policy/conftest.ts";
import { callingOut, InvalidRego, runConftest } from "../io/policy/conftest.ts";
import type { Sandbox } from "../io/process/sandbox.ts";
import type { Tool } from "../io/tools/toolbox.ts";
import { withTool } from "../io/tools/toolbox.ts";
import { CONFTEST } from "../io/tools/validators.ts";
import type { LoadRequest } from "../load/open/request.ts";
import type { Inputs } from "../model/inputs/inputs.ts";
import type { Problem } from "../model/inputs/problem.ts";
import type { Json } from "../model/json.ts";
import { at, equal, isObject } from "../model/json.ts";
import type { RegoPolicies } from "../model/rego.ts";
import { isModule, REGO_FILE } from "../model/rego.ts";
import { describeCauses } from "../model/wording/unchecked.ts";
import type { Prediction } from "../predict/index.ts";
import { changedManifests } from "../predict/index.ts";

/** The packages that see the plan. Every other one sees each changed manifest. */
const PLAN_PACKAGES = /^plan(\.|$)/;
const MOST_PAIRS = 20;

type RegoProblem = Problem & { kind: "rego" };
type Run = (inputs: Json[]) => Promise<RegoResult[]>;

async function operatorsPolicies(folder: string | undefined): Promise<RegoPolicies> {
  if (!folder) return { files: [], version: "v1" };
  const names = await readdir(folder, { recursive: true }).catch((error) => {
    throw new UnusableInput(`SYNCPLAN_REGO: ${folder} cannot be read (${error.code}).`);
  });
  // A mounted ConfigMap repeats its files in hidden folders.
  const paths = names.filter((name) => REGO_FILE.test(name) && !name.startsWith(".")).sort();
  const files = paths.map(async (path) => ({
    path,
    text: await readFile(join(folder, path), "utf8"),
    folders: path.split("/").slice(0, -1),
  }));
  return { files: await Promise.all(files), version: "v1" };
}

/** Pairs of the manifest before and after, each cut down to one changed item of a list, such as one container. */
function* isolatedItems(before: Json | undefined, after: Json | undefined): Generator<[before: Json, after: Json]> {
  if (equal(before, after)) return;
  if (isObject(before) && isObject(after)) {
    for (const key of Object.keys(after)) {
      for (const [old, now] of isolatedItems(before[key], after[key]))
        yield [
          { ...before, [key]: old },
          { ...after, [key]: now },
        ];
    }
  }
  if (!Array.isArray(before) || !Array.isArray(after)) return;
  for (const [index, item] of after.entries()) {
    if (before.some((other) => equal(other, item))) continue;
    const name = at(item, "name");
    const old = name === undefined ? before[index] : before.find((other) => at(other, "name") === name);
    yield [old === undefined ? [] : [old], [item]];
    for (const [inOld, inNew] of isolatedItems(old, item)) yield [[inOld], [inNew]];
  }
}

const isSame = (a: RegoResult) => (b: RegoResult) => a.regoPackage === b.regoPackage && a.message === b.message;

/**
 * For each pair of manifests, Rego's results for the second: `fresh` if the first does not get them too, else `old`.
 */
async function compared(
  pairs: [before: Json | undefined, after: Json][],
  run: Run,
): Promise<Record<"fresh" | "old", RegoResult[]>[]> {
  const results = pairs.length ? await run(pairs.flatMap(([before, after]) => [before ?? after, after])) : [];
  const about = (position: number): RegoResult[] =>
    results.filter(({ index, regoPackage }) => index === position && !PLAN_PACKAGES.test(regoPackage));
  return pairs.map(([before], index) => {
    const earlier = before === undefined ? [] : about(2 * index);
    const now = about(2 * index + 1);
    return {
      fresh: now.filter((one) => !earlier.some(isSame(one))),
      old: now.filter((one) => earlier.some(isSame(one))),
    };
  });
}

function problemOf({ regoPackage, denies, message }: RegoResult): RegoProblem {
  return { kind: "rego", regoPackage, denies, output: message, isOld: false };
}

async function manifestProblems(prediction: Prediction, run: Run): Promise<RegoProblem[]> {
  const changed = changedManifests(prediction);
  const results = await compared(
    changed.map(({ before, after }) => [before, after]),
    run,
  );
  // Rego gives one message once, however many containers earn it. So an old message may hide a new fault.
  const parts = changed.flatMap(({ before, after }, index) =>
    results[index]?.old.length
      ? [...isolatedItems(before, after)].slice(0, MOST_PAIRS).map((pair) => ({ pair, index }))
      : [],
  );
  const inParts = await compared(
    parts.map(({ pair }) => pair),
    run,
  );
  return changed.flatMap(({ application, ref, origin }, index) => {
    const { fresh = [], old = [] } = results[index] ?? {};
    const repeated = inParts.flatMap((part, position) => (parts[position]?.index === index ? part.fresh : []));
    return [...fresh, ...old].map((result) => ({
      ...problemOf(result),
      application,
      resource: ref,
      location: origin,
      isOld: old.includes(result) && !repeated.some(isSame(result)),
    }));
  });
}

async function problemsUnder(
  policies: RegoPolicies,
  prediction: Prediction,
  tool: Tool,
  sandbox: Sandbox,
): Promise<Problem[]> {
  const withheld = await callingOut(policies, sandbox);
  const notRun = withheld.map((cause): Problem => ({ kind: "rego-not-run", cause }));
  const files = policies.files.filter(({ path }) => !withheld.some(({ file }) => file === path));
  if (!files.some(isModule)) return notRun;
  const run: Run = (inputs) => runConftest({ ...policies, files }, inputs, tool, sandbox);
  const seesPlan = files.some(({ text }) => /^\s*package\s+plan\b/m.test(text));
  const ofPlan = seesPlan ? await run([JSON.parse(JSON.stringify(prediction.plan))]) : [];
  return [
    ...notRun,
    ...ofPlan.filter(({ regoPackage }) => PLAN_PACKAGES.test(regoPackage)).map(problemOf),
    ...(await manifestProblems(prediction, run)),
  ];
}

/** Once merged, Rego that does not run would leave every later plan incomplete. */
async function problemsOfEdit(
  edited: NonNullable<Inputs["editedRego"]>,
  tool: Tool,
  sandbox: Sandbox,
): Promise<Problem[]> {
  const [callsOut] = await callingOut(edited, sandbox);
  if (callsOut)
    return [{ kind: "invalid-config", faults: describeCauses(callsOut), location: { path: callsOut.file } }];
  const result = await attempt(runConftest(edited, [{}], tool, sandbox));
  // The test input is empty, so an error at run time is no fault of the policy.
  if (result instanceof NotChecked && !(result instanceof InvalidRego) && !/built-in error|eval_/.test(result.message))
    throw result;
  if (!(result instanceof InvalidRego)) return [];
  const file = edited.files.find(({ path }) => result.output.includes(`${path}:`))?.path ?? edited.path;
  const line = Number.parseInt(result.output.split(`${file}:`)[1] ?? "", 10) || undefined;
  return [{ kind: "invalid-config", faults: result.output, location: { path: file, line } }];
}

/** Runs the operator's Rego and the repository's apart, so that neither can change the other's rules. */
export async function regoProblems(
  { rego, editedRego }: Inputs,
  prediction: Prediction,
  request: LoadRequest,
): Promise<Problem[]> {
  const sets = [await operatorsPolicies(request.runtime.regoDir), ...(rego ? [rego] : [])];
  const hasModules = ({ files }: RegoPolicies): boolean => files.some(isModule);
  const work = [
    ...(prediction.draft.applications.length ? sets : [])
      .filter(hasModules)
      .map((policies) => (tool: Tool, sandbox: Sandbox) => problemsUnder(policies, prediction, tool, sandbox)),
    ...(editedRego && hasModules(editedRego)
      ? [(tool: Tool, sandbox: Sandbox) => problemsOfEdit(editedRego, tool, sandbox)]
      : []),
  ];
  const problems: Problem[] = [];
  for (const each of work) {
    const found = await attempt(withTool(CONFTEST, request, each));
    problems.push(...(found instanceof Error ? [{ kind: "rego-not-run", cause: causeOf(found) } as const] : found));
  }
  return problems;
}
