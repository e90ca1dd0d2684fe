import { Cache } from "./cache.ts";
import { attempt } from "./errors.ts";
import type { Operator } from "./operator.ts";
import { readCredentials } from "./remote/credentials.ts";
import { readPlugins } from "./render/plugin/definition.ts";
import type { LoadRequest } from "./request.ts";
import { DEFAULT_ARGOCD, withScratch } from "./session.ts";
import { TOOL_NAMES, toolSpec } from "./tools/catalog.ts";
import { run } from "./tools/process.ts";
import { Sandbox } from "./tools/sandbox.ts";
import { type Tool, Toolbox } from "./tools/toolbox.ts";

/** What this machine offers. */
export interface Setup {
  /** Undefined when Git is missing. */
  git?: string;
  tools: { name: string; wanted: string; found?: Tool; failure?: string }[];
  /** Why there is no sandbox. */
  unsandboxed?: string;
  plugins: string[];
  credentials: number;
}

interface Options extends Pick<LoadRequest, "signal" | "onProgress"> {
  operator: Operator;
  argocdVersion?: string;
  /** Install the renderers that are missing. */
  install?: boolean;
}

/** Throws `UnusableInput` when the operator's plugins or credentials cannot be read. */
export function inspectSetup(options: Options): Promise<Setup> {
  const { operator, argocdVersion = DEFAULT_ARGOCD, install, signal } = options;
  return withScratch(async (scratch) => {
    const sandbox = new Sandbox(operator, scratch, signal);
    const toolbox = new Toolbox(options, argocdVersion, new Cache(operator.cacheDir, ""), sandbox);
    const tools: Setup["tools"] = [];
    for (const name of TOOL_NAMES) {
      const found = await attempt(install ? toolbox.get(name) : toolbox.find(name));
      const wanted = toolSpec(name, argocdVersion).version;
      tools.push(found instanceof Error ? { name, wanted, failure: found.message } : { name, wanted, found });
    }
    const git = await run("git", ["version"], { env: process.env }).catch(() => undefined);
    return {
      git: /\d+\.\d+\S*/.exec(git?.stdout.toString() ?? "")?.[0],
      tools,
      unsandboxed: (await sandbox.isolation()).reason,
      plugins: readPlugins(operator).map(({ name }) => name),
      credentials: readCredentials(operator).length,
    };
  });
}
