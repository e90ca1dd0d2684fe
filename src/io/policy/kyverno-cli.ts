import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import type { JsonObject } from "../../model/json.ts";
import { isObject } from "../../model/json.ts";
import { refOf } from "../../model/kube/ref.ts";
import { tryParseYamlDocuments } from "../../model/kube/yaml.ts";
import { getOrCreate } from "../../util/group.ts";
import type { Sandbox } from "../process/sandbox.ts";
import type { Tool } from "../tools/toolbox.ts";

const reportSchema = z.object({
  results: z
    .array(
      z.object({
        source: z.string().default(""),
        policy: z.string(),
        result: z.string(),
        message: z.string().default(""),
        resources: z.array(z.custom<JsonObject>(isObject)).default([]),
      }),
    )
    .nullish(),
});
export type KyvernoResult = NonNullable<z.infer<typeof reportSchema>["results"]>[number];

/**
 * A policy that passes everything. The CLI skips objects silently, so a result for it shows that one was really
 * checked.
 */
const WITNESS = {
  apiVersion: "kyverno.io/v1",
  kind: "ClusterPolicy",
  metadata: { name: "syncplan-witness" },
  spec: {
    background: false,
    rules: [
      {
        name: "seen",
        match: { any: [{ resources: { kinds: ["*"] } }] },
        validate: { deny: { conditions: { all: [{ key: "a", operator: "Equals", value: "b" }] } } },
      },
    ],
  },
};

export interface KyvernoRun {
  /** Policies and exceptions. */
  policies: JsonObject[];
  /** No two with the same kind, namespace and name. */
  objects: JsonObject[];
  /** The body of the CLI's `Values` file. */
  values: JsonObject;
  isVerbose?: boolean;
}

export interface KyvernoOutput {
  /** Undefined for an object that the CLI did not get to the end of. */
  resultsOf: (object: JsonObject) => KyvernoResult[] | undefined;
  mutated: (object: JsonObject) => JsonObject | undefined;
  stderr: string;
}

/** Kyverno's report gives an object that has no namespace the `default` one. */
export function identityOf(object: JsonObject): string {
  const { kind, namespace, name } = refOf(object);
  return `${kind}/${namespace || "default"}/${name}`;
}

/** One run of `kyverno apply`. Throws `NotChecked` when it crashes. */
export async function runKyverno(run: KyvernoRun, tool: Tool, sandbox: Sandbox): Promise<KyvernoOutput> {
  const exceptions = run.policies.filter(({ kind }) => kind === "PolicyException");
  const files = {
    "witness.yaml": [WITNESS],
    "policies.yaml": run.policies.filter((policy) => !exceptions.includes(policy)),
    "exceptions.yaml": exceptions,
    "resources.yaml": run.objects,
    "values.yaml": [
      { apiVersion: "cli.kyverno.io/v1alpha1", kind: "Values", metadata: { name: "values" }, ...run.values },
    ],
  };
  const args = [
    "apply",
    ...(files["policies.yaml"].length ? ["policies.yaml"] : []),
    "witness.yaml",
    "--resource=resources.yaml",
    "--values-file=values.yaml",
    "--policy-report",
    "--output-format=json",
    "--audit-warn",
    "--continue-on-fail",
    ...(exceptions.length ? ["--exception=exceptions.yaml"] : []),
    ...(run.isVerbose ? ["-v=3"] : []),
  ];
  const { code, stdout, stderr } = await sandbox.within(async (root) => {
    for (const [name, objects] of Object.entries(files))
      await writeFile(join(root, name), objects.map((object) => JSON.stringify(object)).join("\n---\n"));
    return sandbox.run({ program: tool.program, args, root, mounts: [tool.mount] });
  });

  const output = stdout.toString();
  // After a mutation, the report starts on the line of the CLI's last remark.
  const reports = [...output.matchAll(/^(?:Mutation[\w ]+\.)?(\{"kind":"\w*Report".*)$/gm)].map(
    ([, line = ""]) => reportSchema.safeParse(tryParseYamlDocuments(line)[0]).data,
  );
  const results = reports.flatMap((report) => report?.results ?? []);
  // It exits with 1 after a failure or an error, and must then have reported one.
  const isWhole =
    reports.every(Boolean) &&
    (code === 0 || (code === 1 && results.some(({ result }) => /fail|warn|error/.test(result))));
  const byObject = new Map<string, KyvernoResult[]>();
  for (const result of isWhole ? results : []) {
    for (const { kind, namespace, name } of result.resources)
      getOrCreate(byObject, identityOf({ kind, metadata: { namespace, name } }), () => []).push(result);
  }
  const printed = [...output.matchAll(/^policy .* applied to .*:\n([\s\S]*?)^---$/gm)].flatMap(([, text = ""]) =>
    tryParseYamlDocuments(text).filter(isObject),
  );
  const mutated = new Map(printed.map((object) => [identityOf(object), object]));
  return {
    resultsOf(object) {
      const own = byObject.get(identityOf(object)) ?? [];
      const others = own.filter(({ policy }) => policy !== WITNESS.metadata.name);
      return others.length < own.length ? others : undefined;
    },
    mutated: (object) => mutated.get(identityOf(object)),
    stderr: stripVTControlCharacters(stderr),
  };
}
