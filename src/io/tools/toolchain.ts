import pLimit, { type LimitFunction } from "p-limit";
import type { Cache } from "../disk/cache.ts";
import { Sandbox } from "../process/sandbox.ts";
import type { Monitor } from "../progress.ts";
import type { RuntimeSettings } from "../settings/settings.ts";
import { Toolbox } from "./toolbox.ts";

/** What it takes to run Helm and the other programs, and to keep their output. */
export interface Toolchain {
  runtime: RuntimeSettings;
  cache: Cache;
  sandbox: Sandbox;
  tools: Toolbox;
  /** Bounds the programs that run at once. */
  processes: LimitFunction;
}

export function openToolchain(owner: Monitor & { runtime: RuntimeSettings }, cache: Cache, scratch: string): Toolchain {
  const { runtime, signal } = owner;
  const sandbox = new Sandbox(runtime, scratch, signal);
  return {
    runtime,
    cache,
    sandbox,
    tools: new Toolbox(owner, cache, sandbox),
    // One more than the cores, so that none idles while we write the next workspace or read the last output.
    processes: pLimit(runtime.limits.concurrency + 1),
  };
}
