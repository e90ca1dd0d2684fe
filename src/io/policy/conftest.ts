import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import type { Json } from "../../model/json.ts";
import { isObject } from "../../model/json.ts";
import { tryParseYamlDocuments } from "../../model/kube/yaml.ts";
import type { RegoFile, RegoPolicies } from "../../model/rego.ts";
import { isModule } from "../../model/rego.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { unique } from "../../util/group.ts";
import { nameOf } from "../../util/paths.ts";
import { NotChecked } from "../errors.ts";
import type { Sandbox } from "../process/sandbox.ts";
import type { Tool } from "../tools/toolbox.ts";

const messages = z.array(z.object({ msg: z.string() })).default([]);
const outputSchema = z.array(
  z.object({ filename: z.string(), namespace: z.string(), failures: messages, warnings: messages }),
);

/** The built-in functions that reach a network or a file. Rego can also spell `http.send` as `http["send"]`. */
const CALLS_OUT =
  /(?<![\w.])(http\.send|net\.lookup_ip_addr|parse_config_file|parse_combined_config_files|(http|net)\[)/;
/**
 * Built-ins that follow a schema's `$ref` or a Jsonnet import. They are safe in the sandbox, and refused without it.
 */
const FOLLOWS_REFERENCES = /(?<![\w.])(json\.(match|verify)_schema|json\[|parse_config)/;

export interface RegoResult {
  /** The position of the input. */
  index: number;
  regoPackage: string;
  denies: boolean;
  message: string;
}

/** The files that must not run, since they could read the network or this machine. */
export async function callingOut(
  { files }: RegoPolicies,
  sandbox: Sandbox,
): Promise<(UncheckedCause & { kind: "rego-calls-out" })[]> {
  const patterns = (await sandbox.isolation()).program ? [CALLS_OUT] : [CALLS_OUT, FOLLOWS_REFERENCES];
  return files.filter(isModule).flatMap(({ path, text }) => {
    const name = patterns.map((pattern) => pattern.exec(text)?.[0]).find(Boolean);
    return name ? { kind: "rego-calls-out" as const, file: path, name } : [];
  });
}

/** Conftest merges all data files into one document, so a test's manifests beside the policies must stay out. */
function dataFilesOf({ files }: RegoPolicies): RegoFile[] {
  const source = files
    .filter(isModule)
    .map(({ text }) => text)
    .join("\n");
  const used = new Set(
    Array.from(source.matchAll(/\bdata(?:\.(\w+)|\["([^"]+)")/g), ([, plain, quoted]) => plain ?? quoted),
  );
  return files.filter((file) => {
    if (isModule(file)) return false;
    if (file.folders[0] !== undefined) return used.has(file.folders[0]);
    const [document] = tryParseYamlDocuments(file.text);
    // A file named `data.*` that does not parse is passed on all the same, so that Conftest reports its fault.
    return isObject(document)
      ? Object.keys(document).some((key) => used.has(key))
      : document === undefined && used.size > 0 && /^data\./.test(nameOf(file.path));
  });
}

/** Thrown where the policies do not compile. Its message names the file and the line. */
export class InvalidRego extends NotChecked {
  readonly output: string;

  constructor(output: string) {
    super({ kind: "tool-failed", tool: "conftest", output });
    this.output = output;
  }
}

/** Runs every package of the policies over each input. Throws `NotChecked` when they do not compile, or twice do not run. */
export function runConftest(
  policies: RegoPolicies,
  inputs: Json[],
  tool: Tool,
  sandbox: Sandbox,
): Promise<RegoResult[]> {
  const run = (): Promise<RegoResult[]> => runOnce(policies, inputs, tool, sandbox);
  return run().catch((error) =>
    error instanceof NotChecked && !(error instanceof InvalidRego) ? run() : Promise.reject(error),
  );
}

function runOnce(policies: RegoPolicies, inputs: Json[], tool: Tool, sandbox: Sandbox): Promise<RegoResult[]> {
  return sandbox.within(async (root) => {
    const data = dataFilesOf(policies);
    const write = async (path: string, text: string): Promise<void> => {
      await mkdir(dirname(join(root, path)), { recursive: true });
      await writeFile(join(root, path), text);
    };
    for (const { path, text } of policies.files.filter(isModule)) await write(`rego/${path}`, text);
    // OPA gives a colon in a path a meaning of its own.
    for (const { path, text, folders } of data)
      await write(join("given", ...folders, path.replace(/[:/]/g, "_")), text);
    for (const [index, input] of inputs.entries()) await write(`inputs/${index}.json`, JSON.stringify(input));
    const args = [
      "test",
      "--policy=rego",
      ...(data.length ? ["--data=given"] : []),
      "--all-namespaces",
      "--no-fail",
      "--no-color",
      "--show-builtin-errors",
      "--output=json",
      `--rego-version=${policies.version}`,
      "inputs",
    ];
    const { code, stdout, stderr } = await sandbox.run({ program: tool.program, args, root, mounts: [tool.mount] });
    const output = stderr
      .replace(/^Error: running test: /, "")
      .replace(/\b(rego|given)\//g, "")
      .trim()
      .slice(0, 500);
    if (code !== 0 && output.startsWith("load: ")) throw new InvalidRego(output.slice("load: ".length));
    const results = code === 0 ? outputSchema.safeParse(tryParseYamlDocuments(stdout.toString())[0]).data : undefined;
    const indexOf = (filename: string): number => Number.parseInt(nameOf(filename), 10);
    if (!results || unique(results.map(({ filename }) => filename)).length < inputs.length)
      throw new NotChecked({ kind: "tool-failed", tool: "conftest", output: output || "It gave no report." });
    return results.flatMap(({ filename, namespace, failures, warnings }) => {
      const common = { index: indexOf(filename), regoPackage: namespace };
      return [
        ...failures.map(({ msg }) => ({ ...common, denies: true, message: msg })),
        ...warnings.map(({ msg }) => ({ ...common, denies: false, message: msg })),
      ];
    });
  });
}
