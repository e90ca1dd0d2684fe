import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { inspectSetup } from "../../src/load/setup.ts";

/** Vitest's global set-up: installs the renderers once, so that no test waits for a download. */
export default async function installTools() {
  const runtime = readRuntimeSettings({ ...process.env, SYNCPLAN_OFFLINE: "" });
  for (const argocdVersion of ["3.4", "3.5"]) {
    const onProgress = ({ message }: { message: string }) => console.error(message);
    const { tools } = await inspectSetup({ runtime, argocdVersion, install: true, onProgress });
    const failure = tools.find((tool) => tool.failure)?.failure;
    if (failure) throw new Error(failure);
  }
}
