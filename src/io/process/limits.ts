import { readFileSync } from "node:fs";
import type { RuntimeSettings } from "../settings/settings.ts";

/** The hard limit that this process runs under, from Linux's table of them. No child may be given a higher one. */
function hardLimit(table: string, name: string): number {
  return Number(new RegExp(`^Max ${name} +\\S+ +(\\d+)`, "m").exec(table)?.[1] ?? Number.POSITIVE_INFINITY);
}

/** The flags of `prlimit` for a renderer. The limit on processor time ends one that outlives us. */
export function prlimitFlags({ renderMemoryBytes, renderSeconds }: RuntimeSettings["limits"]): string[] {
  const table = readFileSync("/proc/self/limits", "utf8");
  const data = Math.min(renderMemoryBytes, hardLimit(table, "data size"));
  const cpu = Math.min(Math.ceil(renderSeconds * 8), hardLimit(table, "cpu time"));
  return [`--data=${data}`, `--cpu=${cpu}`, "--core=0"];
}
