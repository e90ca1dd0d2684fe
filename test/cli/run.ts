import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { environment } from "../support/loading.ts";

export const main = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Runs the built command in a folder. */
export function syncplan({ path }: { path: string }, args: string, env: Record<string, string> = {}) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(
      process.execPath,
      [main, ...args.split(" ")],
      { cwd: path, env: environment(env) },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}
