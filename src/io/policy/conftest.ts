import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { Json } from "../../model/json.ts";
import { nameOf } from "../../util/paths.ts";
import { NotChecked } from "../errors.ts";
import type { Sandbox } from "../process/sandbox.ts";
import type { Tool } from "../tools/toolbox.ts";

const messages = z.array(z.object({ msg: z.string() })).default([]);
const outputSchema = z.array(
  z.object({ filename: z.string(), namespace: z.string(), failures: messages, warnings: messages }),
);

export interface RegoResult {
  /** The position of the input. */
  index: number;
  regoPackage: string;
  denies: boolean;
  message: string;
}

export interface RegoPolicies {
  /** The texts of the `.rego` files. */
  modules: string[];
  version: "v0" | "v1";
}

/** Runs every package of the policies over each input. Throws `NotChecked` when they do not compile or run. */
export function runConftest(
  { modules, version }: RegoPolicies,
  inputs: Json[],
  tool: Tool,
  sandbox: Sandbox,
): Promise<RegoResult[]> {
  return sandbox.within(async (root) => {
    await Promise.all(["policy", "inputs"].map((folder) => mkdir(join(root, folder))));
    for (const [index, text] of modules.entries()) await writeFile(join(root, "policy", `${index}.rego`), text);
    for (const [index, input] of inputs.entries())
      await writeFile(join(root, "inputs", `${index}.json`), JSON.stringify(input));
    const args = [
      "test",
      "--all-namespaces",
      "--no-fail",
      "--no-color",
      "--show-builtin-errors",
      "--output=json",
      `--rego-version=${version}`,
      "inputs",
    ];
    const {
      code: exitCode,
      stdout,
      stderr,
    } = await sandbox.run({ program: tool.program, args, root, mounts: [tool.mount] });
    if (exitCode !== 0)
      throw new NotChecked({ kind: "tool-failed", tool: "conftest", output: stderr.trim().slice(0, 500) });
    return outputSchema.parse(JSON.parse(stdout.toString())).flatMap(({ filename, namespace, failures, warnings }) => {
      const common = { index: Number.parseInt(nameOf(filename), 10), regoPackage: namespace };
      return [
        ...failures.map(({ msg }) => ({ ...common, denies: true, message: msg })),
        ...warnings.map(({ msg }) => ({ ...common, denies: false, message: msg })),
      ];
    });
  });
}
