import { generate as mergePatchBetween } from "json-merge-patch";
import type { Json, JsonObject } from "../../model/json.ts";
import { at, isObject, listAt, objectAt } from "../../model/json.ts";
import type {
  AdmissionAnswer,
  AdmissionQuestion,
  HeldObject,
  HeldPolicy,
  Objection,
} from "../../model/kube/admission.ts";
import { refOf } from "../../model/kube/ref.ts";
import { formatPath, matchPaths, withField } from "../../model/path.ts";
import { code } from "../../model/prose.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import type { Group } from "../../util/group.ts";
import { getOrCreate, groupBy, unique, uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Cache } from "../disk/cache.ts";
import type { Sandbox } from "../process/sandbox.ts";
import type { Tool } from "../tools/toolbox.ts";
import type { KyvernoResult } from "./kyverno-cli.ts";
import { identityOf, runKyverno } from "./kyverno-cli.ts";
import { unloadable } from "./kyverno-loading.ts";

export interface KyvernoVerdict extends AdmissionAnswer {
  /** The object as the mutating rules leave it. */
  mutated?: JsonObject;
}

const OPERATIONS = { create: "CREATE", apply: "CREATE", patch: "UPDATE", replace: "UPDATE", delete: "DELETE" } as const;

/** One object, and the policies to run on it. */
interface Trial {
  question: AdmissionQuestion;
  object: JsonObject;
  policies: HeldPolicy[];
}

type Judged = Trial & { results: KyvernoResult[] | undefined; mutated: JsonObject | undefined };

const isCel = ({ object }: HeldObject): boolean => refOf(object).group === "policies.kyverno.io";
const isException = ({ object }: HeldObject): boolean => object.kind === "PolicyException";

function namespaceOf({ surroundings }: AdmissionQuestion): JsonObject | undefined {
  return surroundings.find(({ object }) => object.kind === "Namespace")?.object;
}

/**
 * The policy that a result is about. Two of different kinds can share a name, and the result's `source` tells them
 * apart.
 */
function policyOf({ source, policy }: KyvernoResult, policies: HeldPolicy[]): HeldPolicy | undefined {
  const named = policies.filter((one) => {
    const { namespace, name } = refOf(one.object);
    return !isException(one) && policy === (namespace ? `${namespace}/${name}` : name);
  });
  return named.find(({ object }) => source.includes(String(object.kind))) ?? named[0];
}

/** The report tells an enforced rule from an audited one, except for a CEL policy. That denies unless it says otherwise. */
function isRefusal({ result }: KyvernoResult, policy: HeldPolicy | undefined): boolean {
  if (!policy || !isCel(policy)) return result === "fail";
  const actions = listAt(policy.object, "spec", "validationActions");
  return !actions.length || actions.includes("Deny");
}

function fieldIn(message: string): string | undefined {
  const steps = /failed at path (\S+)/.exec(message)?.[1]?.split("/").filter(Boolean);
  return steps && formatPath(steps.map((step) => (/^\d+$/.test(step) ? Number(step) : step)));
}

function verdictOf(question: AdmissionQuestion, trials: Judged[], faults: ReadonlyMap<string, string>): KyvernoVerdict {
  const verdict = {
    refusals: [] as Objection[],
    warnings: [] as Objection[],
    unevaluated: [] as string[],
    gaps: [] as UncheckedCause[],
  };
  function notRun({ object }: HeldObject, isNeeded: boolean, output: string): void {
    const policy = refOf(object).name;
    if (isNeeded) verdict.gaps.push({ kind: "policy-failed", policy, output });
    else verdict.unevaluated.push(`Kyverno policy ${code(policy)}`);
  }
  for (const { results, policies } of trials) {
    if (!results) verdict.gaps.push({ kind: "tool-failed", tool: "kyverno", output: "It gave no report." });
    for (const one of results ?? []) {
      const { result, message } = one;
      const policy = policyOf(one, policies);
      if (result === "error" && policy)
        notRun(policy, policy.isNeeded && at(policy.object, "spec", "failurePolicy") !== "Ignore", message);
      if (result !== "fail" && result !== "warn") continue;
      const objection: Objection = {
        by: "kyverno",
        policy: one.policy.split("/").at(-1),
        field: fieldIn(message),
        message,
      };
      (isRefusal(one, policy) ? verdict.refusals : verdict.warnings).push(objection);
    }
  }
  for (const policy of question.kyvernoPolicies) {
    const output = faults.get(policy.hash);
    if (output === undefined || !(policy.isNeeded || isException(policy))) continue;
    if (!isException(policy)) notRun(policy, true, output);
    // An exception that did not load might have let this write through, so its refusals become a gap.
    else if (verdict.refusals.splice(0).length) notRun(policy, true, output);
  }
  return { ...verdict, mutated: trials.find(({ object }) => object.kind === question.object.kind)?.mutated };
}

/**
 * Turns `allowExistingViolations` off. The CLI takes the old object to equal the new one, so it would excuse every
 * fault.
 */
function withoutExcuses(policy: JsonObject): JsonObject {
  const rules = matchPaths(policy, "spec.rules.*.validate").filter((path) => at(policy, ...path));
  return rules.reduce((edited, path) => withField(edited, [...path, "allowExistingViolations"], false), policy);
}

/**
 * The old objects for the CLI's values file. Each is a patch on the new object, which the CLI finds by its name alone.
 */
function oldObjectsOf(trials: Group<Trial>): Json {
  const resources = trials.map(({ question: { stored = {} }, object }) => ({
    name: refOf(object).name,
    values: { "request.oldObject": (mergePatchBetween(object, stored) ?? {}) as Json },
  }));
  return unique(trials[0].policies.map(({ object }) => refOf(object).name)).map((name) => ({ name, resources }));
}

/** Runs as many trials at once as the CLI can tell apart. */
async function judge(trials: Trial[], withOldObjects: boolean, tool: Tool, sandbox: Sandbox): Promise<Judged[]> {
  const versions = new Map<string, string[]>();
  function versionNumber(name: string, content: string): number {
    const known = getOrCreate(versions, name, () => []);
    return known.includes(content) ? known.indexOf(content) : known.push(content) - 1;
  }
  const batches = groupBy(trials, ({ question, object, policies }) => {
    const run = keyOf(
      OPERATIONS[question.verb],
      policies.map(({ hash }) => hash),
    );
    const ofNamespace = versionNumber(`${run} ${refOf(object).namespace}`, keyOf(namespaceOf(question)));
    const name = withOldObjects ? refOf(object).name : identityOf(object);
    return `${run} ${ofNamespace} ${versionNumber(`${run} ${ofNamespace} ${name}`, question.id)}`;
  });
  const judged: Judged[] = [];
  for (const batch of batches) {
    const [{ question, policies }] = batch;
    const namespaces = uniqueBy(batch.map((trial) => namespaceOf(trial.question)).filter(isObject), identityOf);
    const values = {
      globalValues: { "request.operation": OPERATIONS[question.verb] },
      namespaces,
      namespaceSelector: namespaces.map((one) => ({
        name: refOf(one).name,
        labels: objectAt(one, "metadata", "labels"),
      })),
      policies: withOldObjects ? oldObjectsOf(batch) : [],
    };
    const run = {
      policies: policies.map(({ object }) => (withOldObjects ? object : withoutExcuses(object))),
      objects: batch.map(({ object }) => object),
      values,
    };
    const first = await runKyverno(run, tool, sandbox);
    const output = run.objects.every(first.resultsOf) ? first : await runKyverno(run, tool, sandbox);
    for (const trial of batch)
      judged.push({ ...trial, results: output.resultsOf(trial.object), mutated: output.mutated(trial.object) });
  }
  return judged;
}

/** An update may keep a fault that the object has already, and a rule may compare the two. */
function needsOldObject({ question, policies, results }: Judged): boolean {
  if (OPERATIONS[question.verb] !== "UPDATE" || policies.every(isCel)) return false;
  const fails = results?.some(({ result }) => result === "fail");
  return fails || policies.some(({ object }) => JSON.stringify(object).includes("oldObject"));
}

function trialsOf(question: AdmissionQuestion, faults: ReadonlyMap<string, string>): Trial[] {
  const { object, celKind } = question;
  const policies = question.kyvernoPolicies.filter(({ hash }) => !faults.has(hash));
  const trials = celKind
    ? [
        { question, object, policies: policies.filter((policy) => !isCel(policy)) },
        { question, object: { ...object, apiVersion: "v1", kind: celKind }, policies: policies.filter(isCel) },
      ]
    : [{ question, object, policies }];
  return trials.filter((trial) => !trial.policies.every(isException));
}

/** Runs each question's Kyverno policies with Kyverno's own CLI. Gives the verdicts by question id. */
export async function askKyverno(
  questions: AdmissionQuestion[],
  tool: Tool,
  sandbox: Sandbox,
  cache: Cache,
): Promise<Map<string, KyvernoVerdict>> {
  const policies = uniqueBy(
    questions.flatMap(({ kyvernoPolicies }) => kyvernoPolicies),
    ({ hash }) => hash,
  );
  const faults = await unloadable(policies, tool, sandbox, cache);
  const first = await judge(
    questions.flatMap((question) => trialsOf(question, faults)),
    false,
    tool,
    sandbox,
  );
  const all = [
    ...first.filter((trial) => !needsOldObject(trial)),
    ...(await judge(first.filter(needsOldObject), true, tool, sandbox)),
  ];
  const byQuestion = new Map(groupBy(all, ({ question }) => question.id).map((group) => [group[0].question.id, group]));
  return new Map(
    questions.map((question) => [question.id, verdictOf(question, byQuestion.get(question.id) ?? [], faults)]),
  );
}
