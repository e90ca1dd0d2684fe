import { NEWEST_TESTED, serverVersionFor } from "../io/api-server/versions.ts";
import { Cache } from "../io/disk/cache.ts";
import { withScratch } from "../io/disk/scratch.ts";
import { attempt } from "../io/errors.ts";
import { run } from "../io/process/process.ts";
import type { Monitor } from "../io/progress.ts";
import { readKeyring } from "../io/remote/credentials.ts";
import type { RuntimeSettings } from "../io/settings/settings.ts";
import { TOOL_NAMES, toolSpec } from "../io/tools/catalog.ts";
import type { Tool } from "../io/tools/toolbox.ts";
import { openToolchain } from "../io/tools/toolchain.ts";
import { apiServerSpec, CONFTEST, ETCD, KYVERNO } from "../io/tools/validators.ts";
import { DEFAULT_ARGOCD } from "../model/argocd/version.ts";
import { DEFAULT_KUBERNETES } from "../model/config/defaults.ts";
import { readPlugins } from "./render/plugin/definition.ts";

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

interface Options extends Monitor {
  runtime: RuntimeSettings;
  argocdVersion?: string;
  /** Install the programs that are missing. */
  install?: boolean;
}

/** The version of the API server that a plan with no configuration would use. */
async function serverAtHand({ runtime, install, ...monitor }: Options): Promise<string> {
  const owner = { ...monitor, runtime: { ...runtime, offline: runtime.offline || !install } };
  const version = await attempt(serverVersionFor(DEFAULT_KUBERNETES, owner, true));
  return version instanceof Error ? NEWEST_TESTED : version;
}

/** Throws `UnusableInput` when the operator's plugins or credentials cannot be read. */
export function inspectSetup(options: Options): Promise<Setup> {
  const { runtime, argocdVersion = DEFAULT_ARGOCD, install } = options;
  return withScratch(async ({ folder }) => {
    const { sandbox, tools: toolbox } = openToolchain(options, new Cache(runtime.cacheDir, ""), folder);
    const tools: Setup["tools"] = [];
    const renderers = TOOL_NAMES.map((name) => toolSpec(name, argocdVersion));
    const controlPlane = runtime.apiServer === "off" ? [] : [apiServerSpec(await serverAtHand(options)), ETCD];
    for (const spec of [...renderers, ...controlPlane, KYVERNO, CONFTEST]) {
      const found = await attempt(install ? toolbox.get(spec) : toolbox.find(spec));
      const { name, version: wanted } = spec;
      tools.push(found instanceof Error ? { name, wanted, failure: found.message } : { name, wanted, found });
    }
    const git = await run("git", ["version"], { env: process.env }).catch(() => undefined);
    return {
      git: /\d+\.\d+\S*/.exec(git?.stdout.toString() ?? "")?.[0],
      tools,
      unsandboxed: (await sandbox.isolation()).reason,
      plugins: readPlugins(runtime).map(({ name }) => name),
      credentials: readKeyring(runtime).credentials.length,
    };
  });
}
