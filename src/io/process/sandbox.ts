import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { mkdirSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { nameOf } from "../../util/paths.ts";
import { NotChecked } from "../errors.ts";
import type { RuntimeSettings } from "../settings/settings.ts";
import { prlimitFlags } from "./limits.ts";
import { type Finished, run } from "./process.ts";
import { programsOnPath } from "./which.ts";

export interface SandboxCommand {
  program: string;
  args: readonly string[];
  /** From `within`: the only folder that it may write. */
  root: string;
  cwd?: string;
  env?: Record<string, string>;
  /** Files and folders to show read-only, besides the system's programs and libraries. */
  mounts?: readonly string[];
  network?: boolean;
}

const readOnly = (paths: readonly string[]): string[] => paths.flatMap((path) => ["--ro-bind-try", path, path]);

/** For Helm and Kustomize. They run one to a core, so further threads would only cost time. */
export const ONE_THREAD = { GOMAXPROCS: "1" };

const MAX_IDLE = 16;
export const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";
const PROGRAM_FOLDERS = ["bin", "sbin", "lib", "lib64", "libexec"].flatMap((name) => [`/${name}`, `/usr/${name}`]);
const SYSTEM = [...PROGRAM_FOLDERS, "/usr/share", "/usr/local/bin", "/usr/local/lib", "/etc/alternatives"];
const FOR_NETWORK = ["/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/pki/tls/certs"];
const ISOLATE = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"];
const CONFINE = [...ISOLATE, ...readOnly(SYSTEM)];

/** Port 0 refuses every connection. Without bubblewrap, this is what keeps well-behaved programs off the network. */
const NO_NETWORK = {
  http_proxy: "http://127.0.0.1:0",
  https_proxy: "http://127.0.0.1:0",
  GIT_ALLOW_PROTOCOL: "none",
};

/** Runs renderers with no credentials and no inherited environment, under limits, in bubblewrap where it works. */
export class Sandbox {
  readonly #runtime: RuntimeSettings;
  readonly #scratch: string;
  readonly #signal: AbortSignal | undefined;
  /** What stands before a command to put it under limits. Empty where there is no `prlimit`. */
  readonly #prlimit: string[];
  #bubblewrap: Promise<{ program?: string; reason?: string }> | undefined;
  readonly #idle: { layout: string; root: string }[] = [];
  #folders = 0;

  constructor(runtime: RuntimeSettings, scratch: string, signal?: AbortSignal) {
    this.#runtime = runtime;
    this.#scratch = realpathSync(scratch);
    this.#signal = signal;
    const [prlimit] = programsOnPath("prlimit", SYSTEM_PATH);
    this.#prlimit = prlimit ? [prlimit, ...prlimitFlags(runtime.limits), "--"] : [];
  }

  /** Bubblewrap, or why it is not in use. */
  isolation(): Promise<{ program?: string; reason?: string }> {
    this.#bubblewrap ??= (async () => {
      if (!this.#runtime.sandbox) return { reason: "SYNCPLAN_SANDBOX turns it off" };
      const [program] = programsOnPath("bwrap", this.#runtime.path);
      if (!program) return { reason: "bwrap is not on the PATH" };
      const trial = await run(program, [...CONFINE, "true"], { env: { PATH: SYSTEM_PATH }, timeoutSeconds: 20 });
      return trial.code === 0 ? { program } : { reason: trial.stderr.trim() };
    })();
    return this.#bubblewrap;
  }

  /**
   * Runs `work` in an empty folder. With a `layout`, it may reuse the folder of an earlier call with that layout, since
   * making and removing folders costs a tenth of a render. Pass one only for a program that writes nothing.
   */
  async within<T>(work: (root: string, isLaidOut: boolean) => Promise<T>, layout?: string): Promise<T> {
    const index = this.#idle.findLastIndex((folder) => folder.layout === layout);
    const [used] = index < 0 ? [] : this.#idle.splice(index, 1);
    const root = used?.root ?? join(this.#scratch, `work-${this.#folders++}`);
    if (!used) mkdirSync(root);
    let spent: string | undefined = root;
    try {
      const result = await work(root, used !== undefined);
      if (layout) {
        this.#idle.push({ layout, root });
        spent = this.#idle.length > MAX_IDLE ? this.#idle.shift()?.root : undefined;
      }
      return result;
    } finally {
      // Whatever stays goes with the scratch folder.
      if (spent) await rm(spent, { recursive: true, force: true }).catch(() => {});
    }
  }

  /** Starts a program that runs until it is stopped. */
  async start(command: SandboxCommand): Promise<ChildProcessWithoutNullStreams> {
    const { program, args, env, cwd } = await this.#confined(command);
    return spawn(program, args, { env, cwd });
  }

  /** Throws `NotChecked` past a limit, or when it crashes twice: neither says anything of what Argo CD would get. */
  async run(command: SandboxCommand): Promise<Finished> {
    const first = await this.#runOnce(command);
    const result = hasCrashed(first) ? await this.#runOnce(command) : first;
    const tool = nameOf(command.program);
    const limit = limitPassed(result);
    if (limit) throw new NotChecked({ kind: "limit", limit, subject: tool });
    if (hasCrashed(result)) throw new NotChecked({ kind: "tool-failed", tool, output: "It crashed, or was stopped." });
    return result;
  }

  async #runOnce(command: SandboxCommand): Promise<Finished> {
    const { limits } = this.#runtime;
    const { program, args, env, cwd } = await this.#confined(command);
    const tool = nameOf(command.program);
    const bounds = { timeoutSeconds: limits.renderSeconds, maxOutputBytes: limits.outputBytes };
    return run(program, args, { env, cwd, signal: this.#signal, ...bounds }).catch((error) => {
      this.#signal?.throwIfAborted();
      throw new NotChecked({ kind: "tool-not-started", tool, code: error.code });
    });
  }

  async #confined(
    command: SandboxCommand,
  ): Promise<Required<Pick<SandboxCommand, "program" | "args" | "env" | "cwd">>> {
    const { limits, network } = this.#runtime;
    const { root, cwd = root, mounts = [] } = command;
    const { program: bubblewrap } = await this.isolation();
    const line = [command.program, ...command.args];
    line.unshift(...this.#prlimit);
    if (bubblewrap) {
      const certificates = Object.values(network).filter((value) => value.startsWith("/"));
      const online = command.network ? ["--share-net", ...readOnly([...FOR_NETWORK, ...certificates])] : [];
      const folders = ["--tmpfs", "/tmp", ...readOnly(mounts), "--bind", root, root, "--chdir", cwd];
      line.unshift(bubblewrap, ...CONFINE, ...folders, ...online, "--");
    }
    const env = {
      PATH: `${dirname(command.program)}:${SYSTEM_PATH}`,
      HOME: root,
      TMPDIR: root,
      TZ: "UTC",
      // Renderers live for a moment: collecting garbage less often saves a tenth of their time.
      GOGC: "400",
      GOMEMLIMIT: String(Math.floor(limits.renderMemoryBytes / 2)),
      ...(command.network ? network : NO_NETWORK),
      ...command.env,
    };
    const [program = "", ...args] = line;
    return { program, args, env, cwd };
  }
}

/** bubblewrap reports a signal as 128 and its number. Go catches some signals, and prints their name. */
function hasCrashed({ code, exceeded, stderr }: Finished): boolean {
  return !exceeded && (code === null || (code > 128 && code < 160) || (code !== 0 && /^SIG[A-Z]+: /m.test(stderr)));
}

function limitPassed({ code, signal, exceeded, stderr }: Finished): "time" | "output" | "memory" | undefined {
  if (exceeded) return exceeded;
  const killed = signal === "SIGKILL" || code === 137;
  const exhausted =
    code !== 0 && /^(fatal error:|runtime:).*(out of|allocate) memory|^MemoryError|bad_alloc/m.test(stderr);
  return killed || exhausted ? "memory" : undefined;
}
