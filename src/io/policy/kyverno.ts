import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { matchesGlob } from "../../model/argocd/glob.ts";
import type { JsonObject } from "../../model/json.ts";
import { at, isObject, listAt, objectAt, stringAt } from "../../model/json.ts";
import type { AdmissionAnswer, AdmissionQuestion, Objection } from "../../model/kube/admission.ts";
import { refOf } from "../../model/kube/ref.ts";
import { tryParseYamlDocuments } from "../../model/kube/yaml.ts";
import { formatPath, matchPaths, withField } from "../../model/path.ts";
import type { Group } from "../../util/group.ts";
import { getOrCreate, groupBy, unique, uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Sandbox } from "../process/sandbox.ts";
import type { Tool } from "../tools/toolbox.ts";

const reportSchema = z.object({
  results: z
    .array(
      z.object({
        policy: z.string(),
        rule: z.string().default(""),
        result: z.string(),
        message: z.string().default(""),
        resources: z.array(z.custom<JsonObject>(isObject)).default([]),
      }),
    )
    .nullish(),
});
type KyvernoResult = NonNullable<z.infer<typeof reportSchema>["results"]>[number];

export interface KyvernoVerdict extends AdmissionAnswer {
  /** The object as the mutating rules leave it. */
  mutated?: JsonObject;
}

const OPERATIONS = { create: "CREATE", apply: "CREATE", patch: "UPDATE", replace: "UPDATE", delete: "DELETE" } as const;

/** Kyverno's report gives an object that has no namespace the `default` one. */
function identityOf(object: JsonObject): string {
  const { kind, namespace, name } = refOf(object);
  return `${kind}/${namespace || "default"}/${name}`;
}

function namespaceOf({ surroundings }: AdmissionQuestion): JsonObject | undefined {
  return surroundings.find(({ object }) => object.kind === "Namespace")?.object;
}

/** The report says that a rule failed, but not whether it is enforced. */
function isEnforced(policy: JsonObject | undefined, ruleName: string, { object }: AdmissionQuestion): boolean {
  const spec = at(policy, "spec");
  if (!at(spec, "rules")) return listAt(spec, "validationActions").includes("Deny");
  const names = [ruleName, ruleName.replace(/^autogen-(cronjob-)?/, "")];
  const validate = at(
    listAt(spec, "rules").find((rule) => names.includes(stringAt(rule, "name") ?? "")),
    "validate",
  );
  const override = [
    ...listAt(validate, "failureActionOverrides"),
    ...listAt(spec, "validationFailureActionOverrides"),
  ].find((one) => listAt(one, "namespaces").some((pattern) => matchesGlob(String(pattern), refOf(object).namespace)));
  const action =
    stringAt(override, "action") ?? stringAt(validate, "failureAction") ?? stringAt(spec, "validationFailureAction");
  return action?.toLowerCase() === "enforce";
}

function verdictOf(
  question: AdmissionQuestion,
  results: KyvernoResult[],
  mutated: JsonObject | undefined,
): KyvernoVerdict {
  const verdict = { refusals: [] as Objection[], warnings: [] as Objection[], unevaluated: [] as string[], mutated };
  for (const { policy: reported, rule, result, message } of results) {
    const name = reported.split("/").at(-1) ?? "";
    const policy = question.kyvernoPolicies.find(({ object }) => refOf(object).name === name)?.object;
    if (result === "error") verdict.unevaluated.push(name);
    if (result !== "fail" && result !== "warn") continue;
    const field = /failed at path (\S+)/.exec(message)?.[1];
    const steps = field
      ?.split("/")
      .filter(Boolean)
      .map((step) => (/^\d+$/.test(step) ? Number(step) : step));
    const objection: Objection = { by: "kyverno", policy: name, field: steps && formatPath(steps), message };
    (result === "fail" && isEnforced(policy, rule, question) ? verdict.refusals : verdict.warnings).push(objection);
  }
  return verdict;
}

/** For an update the CLI takes the old object to equal the new one, and so would excuse every fault as an old one. */
function withoutExcuses(policy: JsonObject): JsonObject {
  const rules = matchPaths(policy, "spec.rules.*.validate").filter((path) => at(policy, ...path));
  return rules.reduce((edited, path) => withField(edited, [...path, "allowExistingViolations"], false), policy);
}

/** One run of the CLI: the same policies and operation, and each object once. */
async function runBatch(
  questions: Group<AdmissionQuestion>,
  tool: Tool,
  sandbox: Sandbox,
): Promise<[string, KyvernoVerdict][]> {
  const [{ kyvernoPolicies, verb }] = questions;
  const namespaces = uniqueBy(questions.map(namespaceOf).filter(isObject), identityOf);
  const values = {
    apiVersion: "cli.kyverno.io/v1alpha1",
    kind: "Values",
    metadata: { name: "values" },
    globalValues: { "request.operation": OPERATIONS[verb] },
    namespaceSelector: namespaces.map((namespace) => ({
      name: refOf(namespace).name,
      labels: objectAt(namespace, "metadata", "labels"),
    })),
  };
  const all = kyvernoPolicies.map(({ object }) => object);
  const exceptions = all.filter(({ kind }) => kind === "PolicyException");
  const policies = all.filter((object) => !exceptions.includes(object)).map(withoutExcuses);
  const files = {
    "policies.yaml": policies,
    "exceptions.yaml": exceptions,
    "resources.yaml": questions.map(({ object }) => object),
    "values.yaml": [values],
  };
  const args = [
    "apply",
    "policies.yaml",
    "--resource=resources.yaml",
    "--values-file=values.yaml",
    "--policy-report",
    "--output-format=json",
  ];
  if (exceptions.length) args.push("--exception=exceptions.yaml");
  const { stdout } = await sandbox.within(async (root) => {
    for (const [name, objects] of Object.entries(files))
      await writeFile(join(root, name), objects.map((object) => JSON.stringify(object)).join("\n---\n"));
    return sandbox.run({ program: tool.program, args, root, mounts: [tool.mount] });
  });

  const output = stdout.toString();
  const line = /^\{"kind":"\w*Report".*$/m.exec(output)?.[0];
  // A policy that the CLI finds invalid is left out of the run, and with none left there is no report.
  const skipped = policies
    .map((policy) => refOf(policy).name)
    .filter((name) => !line || output.includes(`. ${name}\n`));
  const results = line ? (reportSchema.parse(JSON.parse(line)).results ?? []) : [];
  const printed = [...output.matchAll(/^policy .* applied to .*:\n([\s\S]*?)^---$/gm)].flatMap(([, text = ""]) =>
    tryParseYamlDocuments(text).filter(isObject),
  );
  const mutated = new Map(printed.map((object) => [identityOf(object), object]));
  return questions.map((question) => {
    const identity = identityOf(question.object);
    const own = results.filter(({ resources }) =>
      resources.some(({ kind, namespace, name }) => identityOf({ kind, metadata: { namespace, name } }) === identity),
    );
    const verdict = verdictOf(question, own, mutated.get(identity));
    return [question.id, { ...verdict, unevaluated: unique([...(verdict.unevaluated ?? []), ...skipped]) }];
  });
}

/** Runs each question's Kyverno policies with Kyverno's own CLI. Gives the verdicts by question id. */
export async function askKyverno(
  questions: AdmissionQuestion[],
  tool: Tool,
  sandbox: Sandbox,
): Promise<Map<string, KyvernoVerdict>> {
  // A run knows an object by its name, and a namespace by its name too, so a second version of either needs another.
  const versions = new Map<string, string[]>();
  function versionNumber(name: string, content: string): number {
    const known = getOrCreate(versions, name, () => []);
    return known.includes(content) ? known.indexOf(content) : known.push(content) - 1;
  }
  const batches = groupBy(questions, (question) => {
    const run = keyOf(
      OPERATIONS[question.verb],
      question.kyvernoPolicies.map(({ hash }) => hash),
    );
    const ofNamespace = versionNumber(`${run} ${refOf(question.object).namespace}`, keyOf(namespaceOf(question)));
    return `${run} ${ofNamespace} ${versionNumber(`${run} ${ofNamespace} ${identityOf(question.object)}`, question.id)}`;
  });
  const verdicts: [string, KyvernoVerdict][] = [];
  for (const batch of batches) verdicts.push(...(await runBatch(batch, tool, sandbox)));
  return new Map(verdicts);
}
