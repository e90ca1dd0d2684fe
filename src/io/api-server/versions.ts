import { minorOf } from "../../model/kube/api.ts";
import { Cache } from "../disk/cache.ts";
import { withScratch } from "../disk/scratch.ts";
import { attempt } from "../errors.ts";
import { Sandbox } from "../process/sandbox.ts";
import type { Monitor } from "../progress.ts";
import type { RuntimeSettings } from "../settings/settings.ts";
import { ENVTEST_RELEASES } from "../tools/envtest-releases.ts";
import { type Toolbox, toolboxFor } from "../tools/toolbox.ts";
import { apiServerSpec } from "../tools/validators.ts";

const RETRY_AFTER_MS = 3_600_000;
/** The newest server that syncplan has been run with, and that conda-forge has. */
export const NEWEST_TESTED = "1.34";

function isInstalled(toolbox: Toolbox, version: string): Promise<boolean> {
  return toolbox.find(apiServerSpec(version)).then(Boolean);
}

/**
 * The version of the API server that answers for a cluster: its own, or under `auto` the nearest that can be had.
 * For a version that is only assumed, one that is installed will do, else the newest tested one. Throws `NotChecked` when there is none.
 */
export function serverVersionFor(
  kubernetesVersion: string,
  owner: Monitor & { runtime: RuntimeSettings },
  isAssumed = false,
): Promise<string> {
  const { runtime, signal } = owner;
  const minor = minorOf(kubernetesVersion);
  const wanted = `1.${minor}`;
  const known = Object.keys(ENVTEST_RELEASES).map(minorOf);
  // Of two that are as near, the newer knows every field that the cluster does.
  const others = known
    .filter((one) => one !== minor)
    .sort((a, b) => Math.abs(a - minor) - Math.abs(b - minor) || b - a);
  return withScratch(async ({ folder }) => {
    const toolbox = toolboxFor(runtime, new Sandbox(runtime, folder, signal), owner);
    const install = async (version: string): Promise<string> => toolbox.get(apiServerSpec(version)).then(() => version);
    if (runtime.apiServer === "required" && !isAssumed) return install(wanted);
    if (known.includes(minor) && (await isInstalled(toolbox, wanted))) return wanted;

    let nearest: string | undefined;
    for (const other of others) if (!nearest && (await isInstalled(toolbox, `1.${other}`))) nearest = `1.${other}`;
    // A failed installation costs seconds. So while another version is installed, the exact one is tried only once an
    // hour.
    const tries = new Cache(runtime.cacheDir, "api-server-installs");
    const key = `${wanted} ${Math.floor(Date.now() / RETRY_AFTER_MS)}`;
    if (nearest && (isAssumed || tries.get(key))) return nearest;
    if (isAssumed) return install(NEWEST_TESTED);
    const exact = await attempt(install(wanted));
    if (!(exact instanceof Error)) return exact;
    if (!runtime.offline) tries.put(key, "failed");
    for (const other of nearest ? [] : others) {
      const found = await attempt(install(`1.${other}`));
      if (!(found instanceof Error)) return found;
    }
    if (nearest) return nearest;
    throw exact;
  });
}
