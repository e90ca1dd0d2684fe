import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// The files of `npm test` that start no program.
export default defineConfig({
  test: {
    include: [
      "test/{architecture,scenario-index}.test.ts",
      "test/bot/{former-keys,http,input,looks,payloads}.test.ts",
      "test/follow/*.test.ts",
      "test/load/unstable.test.ts",
      "test/predict/{advice,consequences,diff,model,reference,risk,self-managed,upgrades,versions}.test.ts",
      "test/report/comment.test.ts",
    ],
    setupFiles: "test/support/no-programs.ts",
    isolate: false,
    maxWorkers: availableParallelism(),
    silent: "passed-only",
    testTimeout: 120_000,
  },
});
