import { DEFAULT_KUBERNETES } from "../../model/config/defaults.ts";
import type { AdmissionAnswer, AdmissionQuestion } from "../../model/kube/admission.ts";
import { minorOf } from "../../model/kube/api.ts";
import type { Monitor } from "../progress.ts";
import type { RuntimeSettings } from "../settings/settings.ts";
import type { ApiServer } from "./server.ts";
import { serverVersionFor } from "./versions.ts";

/** Where a plan gets its API servers. It gives each one back when it ends. */
export interface ApiServerSupply {
  take: (version: string, monitor: Monitor) => Promise<Pick<ApiServer, "answer" | "resourcesIn" | "stop">>;
}

/** The module brings an HTTP client, which a plan that asks nothing should not have to load. */
async function start(version: string, runtime: RuntimeSettings, monitor?: Monitor): Promise<ApiServer> {
  return (await import("./server.ts")).ApiServer.start(version, runtime, monitor);
}

export function newServers(runtime: RuntimeSettings): ApiServerSupply {
  return { take: (version, monitor) => start(version, runtime, monitor) };
}

/** For the service: keeps one unused server started, of the version that was asked for last. No server serves twice. */
export class SpareServer implements ApiServerSupply {
  readonly #runtime: RuntimeSettings;
  #version: string;
  #spare: Promise<ApiServer | undefined> | undefined;

  constructor(runtime: RuntimeSettings, version: string) {
    this.#runtime = runtime;
    this.#version = version;
  }

  /** Call it between plans, so that no plan shares the processor with a start. A failure shows when one is taken. */
  refill(): void {
    if (this.#runtime.apiServer === "off") return;
    this.#spare ??= serverVersionFor(this.#version, { runtime: this.#runtime }, this.#version === DEFAULT_KUBERNETES)
      .then((version) => {
        this.#version = version;
        return start(version, this.#runtime);
      })
      .catch(() => undefined);
  }

  async take(version: string, monitor: Monitor): Promise<ApiServer> {
    const spare = this.#spare;
    this.#spare = undefined;
    const server = await spare;
    const isSameVersion = minorOf(version) === minorOf(this.#version);
    this.#version = version;
    if (server?.isRunning && isSameVersion) return server;
    await server?.stop();
    return start(version, this.#runtime, monitor);
  }

  async close(): Promise<void> {
    await (await this.#spare)?.stop();
  }
}

/** Lends a supply whose servers outlast each plan, so that a series of plans starts one. */
export async function withKeptServers<T>(
  supply: ApiServerSupply,
  work: (kept: ApiServerSupply) => Promise<T>,
): Promise<T> {
  const kept = new Map<string, Awaited<ReturnType<ApiServerSupply["take"]>>>();
  try {
    return await work({
      async take(version, monitor) {
        const server = kept.get(version) ?? (await supply.take(version, monitor));
        kept.set(version, server);
        const answer = (question: AdmissionQuestion): Promise<AdmissionAnswer> =>
          server.answer(question).catch(async (error) => {
            // The next try must get a fresh one.
            kept.delete(version);
            await server.stop();
            throw error;
          });
        return { answer, resourcesIn: (apiVersion) => server.resourcesIn(apiVersion), stop: async () => {} };
      },
    });
  } finally {
    for (const server of kept.values()) await server.stop();
  }
}
