import { runInNewContext } from "node:vm";
import type { Json } from "../../model/json.ts";

/** Argo CD gives an expression one second too. */
const TIMEOUT_MS = 1000;

/** Real jq, as a pure function. A program that fails or runs too long has no output. */
export async function loadJq(): Promise<(input: Json, program: string) => Json[]> {
  const jq = await (await import("jq-wasm")).loadJq();
  const known = new Map<string, Json[]>();
  const endless = new Set<string>();
  return (input, program) => {
    const text = JSON.stringify(input);
    const key = `${program}\0${text}`;
    if (endless.has(program)) return [];
    if (!known.has(key)) {
      try {
        const { stdout } = runInNewContext(
          "run()",
          { run: () => jq.raw(text, `[${program}]`, ["-c"]) },
          { timeout: TIMEOUT_MS },
        );
        known.set(key, JSON.parse(stdout || "[]"));
      } catch {
        endless.add(program);
      }
    }
    return known.get(key) ?? [];
  };
}
