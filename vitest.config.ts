import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    globalSetup: "test/support/install-tools.ts",
    // Loading the source anew for each file would take a sixth of the time.
    isolate: false,
    // The bot's tests spend much of their time waiting.
    maxWorkers: availableParallelism() + 1,
    silent: "passed-only",
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
});
