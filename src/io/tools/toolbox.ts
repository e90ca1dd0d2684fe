import { realpathSync, statSync } from "node:fs";
import { DEFAULT_ARGOCD } from "../../model/argocd/version.ts";
import { keyOf } from "../../util/hash.ts";
import { Memo } from "../../util/memo.ts";
import { Cache } from "../disk/cache.ts";
import { withScratch } from "../disk/scratch.ts";
import { attempt, NotChecked } from "../errors.ts";
import { Sandbox } from "../process/sandbox.ts";
import { programsOnPath } from "../process/which.ts";
import type { Monitor } from "../progress.ts";
import type { RuntimeSettings } from "../settings/settings.ts";
import { type ToolName, type ToolSpec, toolSpec } from "./catalog.ts";
import { install, installedProgram, prefixOf } from "./install.ts";

export interface Tool {
  name: string;
  program: string;
  version: string;
  /** What the sandbox must show for it to run. */
  mount: string;
}

type Owner = Monitor & { runtime: RuntimeSettings };

/** Finds each program the first time that it is needed. */
export class Toolbox {
  readonly #owner: Owner;
  readonly #cache: Cache;
  readonly #sandbox: Sandbox;
  readonly #tools = new Memo<Promise<Tool>>();
  readonly #versions = new Memo<Promise<string>>();

  constructor(owner: Owner, cache: Cache, sandbox: Sandbox) {
    this.#owner = owner;
    this.#cache = cache;
    this.#sandbox = sandbox;
  }

  /** A copy on the PATH whose major version matches, else one that we installed earlier. */
  async find(spec: ToolSpec): Promise<Tool | undefined> {
    const { path, toolsDir } = this.#owner.runtime;
    const { name } = spec;
    for (const program of programsOnPath(name, path).map((file) => realpathSync(file))) {
      const version = await this.#versions.get(program, () => this.#versionOf(spec, program));
      if (spec.accepts.test(version)) return { name, program, version, mount: program };
    }
    const program = installedProgram(spec, toolsDir);
    return program ? this.#managed(spec, program) : undefined;
  }

  /** Installs it if need be. Throws `NotChecked`. */
  get(spec: ToolSpec): Promise<Tool> {
    const { name } = spec;
    return this.#tools.get(`${name} ${spec.version}`, async () => {
      const found = await this.find(spec);
      if (found) return found;
      const { runtime, signal, onProgress } = this.#owner;
      if (runtime.offline && !runtime.toolsMirror) {
        throw new NotChecked({ kind: "tool-missing", tool: name, version: spec.version });
      }
      onProgress?.({ message: `Installing ${name}` });
      return this.#managed(spec, await install(spec, runtime, signal));
    });
  }

  /** The release that this Argo CD bundles. Where that cannot be had, the default one of the same major version serves. */
  async bundledWith(argocdVersion: string, name: ToolName): Promise<Tool> {
    const spec = toolSpec(name, argocdVersion);
    const usual = toolSpec(name, DEFAULT_ARGOCD);
    const tool = await attempt(this.get(spec));
    if (!(tool instanceof Error)) return tool;
    if (usual.version === spec.version || !spec.accepts.test(usual.version)) throw tool;
    return this.get(usual);
  }

  #managed(spec: ToolSpec, program: string): Tool {
    const version = spec.version.replace(/\d+$/, "x");
    return { name: spec.name, program, version, mount: prefixOf(spec, this.#owner.runtime.toolsDir) };
  }

  /**
   * It runs in the sandbox, as a render would. So a version manager's shim, which needs the user's home, is passed
   * over.
   */
  async #versionOf(spec: ToolSpec, program: string): Promise<string> {
    const { size, mtimeMs } = statSync(program);
    const version = await this.#cache.through(keyOf("version", program, size, mtimeMs), async () => {
      const result = await this.#sandbox.within((root) =>
        this.#sandbox.run({ program, args: spec.versionArgs, root, mounts: [program] }),
      );
      return Buffer.from(/v?\d+\.\d+\.\d+/.exec(result.stdout.toString())?.[0] ?? "");
    });
    return version.toString();
  }
}

export function toolboxFor(runtime: RuntimeSettings, sandbox: Sandbox, monitor: Monitor): Toolbox {
  return new Toolbox({ ...monitor, runtime }, new Cache(runtime.cacheDir, ""), sandbox);
}

/** Lends one program and a sandbox to run it in. Throws `NotChecked` when the program cannot be had. */
export function withTool<T>(
  spec: ToolSpec,
  owner: Owner,
  work: (tool: Tool, sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  return withScratch(async (scratch) => {
    const sandbox = new Sandbox(owner.runtime, scratch.folder, owner.signal);
    return work(await toolboxFor(owner.runtime, sandbox, owner).get(spec), sandbox);
  });
}
