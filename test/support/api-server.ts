import pLimit from "p-limit";
import { afterAll } from "vitest";
import { ApiServer } from "../../src/io/api-server/server.ts";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";

/** One real API server for all the plans of a test file: starting one for each would take minutes. */
export function sharedServer() {
  const oneAtATime = pLimit(1);
  let started: Promise<ApiServer> | undefined;
  afterAll(async () => (await started)?.stop());
  return {
    async take(version: string) {
      started ??= ApiServer.start(version, readRuntimeSettings(process.env));
      const server = await started;
      return { answer: (question) => oneAtATime(() => server.answer(question)), stop: async () => {} };
    },
  };
}
