import { defineConfig } from "vitest/config";

// These tests share one cluster, and need its network: `npm run test:lab` starts them there.
export default defineConfig({
  test: {
    include: ["test/lab/*.lab.ts"],
    fileParallelism: false,
    maxConcurrency: 3,
    testTimeout: 240_000,
    hookTimeout: 300_000,
  },
});
