import { defineConfig } from "vitest/config";

// These install and build for minutes, so `npm run test:deploy` runs them apart from `npm test`.
export default defineConfig({
  test: {
    include: ["test/deploy/*.deploy.ts"],
    globalSetup: "test/support/install-tools.ts",
    // Packing empties `dist`.
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 900_000,
  },
});
