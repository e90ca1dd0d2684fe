import pLimit from "p-limit";
import { ApiServer } from "../../src/io/api-server/server.ts";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";

/** One real API server for many plans: starting one for each would take minutes. */
export function oneServer() {
  const oneAtATime = pLimit(1);
  let started: Promise<ApiServer> | undefined;
  return {
    async take(version: string) {
      started ??= ApiServer.start(version, readRuntimeSettings(process.env));
      const server = await started;
      return {
        answer: (question) => oneAtATime(() => server.answer(question)),
        resourcesIn: (apiVersion) => server.resourcesIn(apiVersion),
        stop: async () => {},
      };
    },
    stop: async () => (await started)?.stop(),
  };
}
