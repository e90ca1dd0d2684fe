import type { HeldObject } from "../../model/kube/admission.ts";
import type { Cache } from "../disk/cache.ts";
import { NotChecked } from "../errors.ts";
import type { Sandbox } from "../process/sandbox.ts";
import type { Tool } from "../tools/toolbox.ts";
import { runKyverno } from "./kyverno-cli.ts";

const PROBE = {
  apiVersion: "v1",
  kind: "Endpoints",
  metadata: { name: "syncplan-probe", namespace: "syncplan-probe" },
};
/** The CLI leaves out a policy that it cannot read, and says so only in its verbose log. */
const COMPLAINT =
  /^.*(?:skipping invalid YAML|Non-fatal parsing error|policy validation error|failed to compile policy|^Error: ).*$/m;

function reasonIn(line: string): string {
  return (/error="(.*?[^\\])"/.exec(line)?.[1] ?? line.replace(/^.*? > /, "")).replaceAll("\\", "").slice(0, 300);
}

/**
 * The policies and exceptions that the CLI cannot load, by hash, each with its words. It halves the set until it has
 * them, so that one never takes the others along. Throws `NotChecked` if the CLI itself does not work.
 */
export async function unloadable(
  policies: HeldObject[],
  tool: Tool,
  sandbox: Sandbox,
  cache: Cache,
): Promise<Map<string, string>> {
  const keyFor = ({ hash }: HeldObject): string => `kyverno ${tool.version} loads ${hash}`;
  async function among(some: HeldObject[]): Promise<[string, string][]> {
    const run = { policies: some.map(({ object }) => object), objects: [PROBE], values: {}, isVerbose: true };
    const first = await runKyverno(run, tool, sandbox);
    const isAnswered = first.resultsOf(PROBE) || COMPLAINT.test(first.stderr);
    const { resultsOf, stderr } = isAnswered ? first : await runKyverno(run, tool, sandbox);
    const complaint = COMPLAINT.exec(stderr)?.[0];
    if (!complaint && resultsOf(PROBE)) {
      for (const policy of some) cache.put(keyFor(policy), "");
      return [];
    }
    if (!complaint) throw new NotChecked({ kind: "tool-failed", tool: "kyverno", output: "It gave no report." });
    if (some.length === 1) return some.map(({ hash }) => [hash, reasonIn(complaint)]);
    const half = some.length >> 1;
    return [...(await among(some.slice(0, half))), ...(await among(some.slice(half)))];
  }
  const untried = policies.filter((policy) => !cache.get(keyFor(policy)));
  return new Map(untried.length ? await among(untried) : []);
}
