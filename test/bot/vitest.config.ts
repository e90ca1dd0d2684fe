import { defineConfig } from "vitest/config";
import shared from "../../vitest.config.ts";

// These run the whole service for each forge and queue, for minutes, so `npm run test:service` runs them apart.
export default defineConfig({ test: { ...shared.test, include: ["test/bot/*.service.ts"] } });
