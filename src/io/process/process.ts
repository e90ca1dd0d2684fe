import { spawn } from "node:child_process";
import { setMaxListeners } from "node:events";

export interface RunOptions {
  /** The whole environment: nothing is inherited. */
  env: NodeJS.ProcessEnv;
  cwd?: string;
  input?: string | Buffer;
  signal?: AbortSignal;
  timeoutSeconds?: number;
  maxOutputBytes?: number;
}

export interface Finished {
  /** Null when a signal ended it. */
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: Buffer;
  stderr: string;
  exceeded?: "time" | "output";
}

const STDERR_KEPT = 64 * 1024;

/** Runs a program, never through a shell. It rejects only when the program cannot start or the signal aborts. */
export function run(program: string, args: readonly string[], options: RunOptions): Promise<Finished> {
  const { env, cwd, input, signal, timeoutSeconds, maxOutputBytes = Number.POSITIVE_INFINITY } = options;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    // A process group of its own, so that a limit also ends whatever it started.
    const child = spawn(program, args, {
      env,
      cwd,
      detached: true,
      stdio: [input ? "pipe" : "ignore", "pipe", "pipe"],
    });
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = "";
    let exceeded: Finished["exceeded"];

    const stop = (limit?: Finished["exceeded"]): void => {
      exceeded ??= limit;
      try {
        if (child.pid) process.kill(-child.pid, "SIGKILL");
      } catch {
        // It has already gone.
      }
    };
    const abort = (): void => stop();
    const timer = timeoutSeconds ? setTimeout(stop, timeoutSeconds * 1000, "time") : undefined;
    // Many programs may run under one signal.
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener("abort", abort);
    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    };

    child.stdout?.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxOutputBytes) stop("output");
      else chunks.push(chunk);
    });
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });
    // A program may exit without reading its input; its exit code says what went wrong.
    child.stdin?.on("error", () => {}).end(input);
    child.on("error", (error) => {
      release();
      reject(error);
    });
    child.on("close", (code, endedBy) => {
      release();
      if (signal?.aborted) reject(signal.reason);
      else resolve({ code, signal: endedBy, stdout: Buffer.concat(chunks), stderr, exceeded });
    });
  });
}
