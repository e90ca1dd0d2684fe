import { defineConfig } from "vitest/config";
import shared from "../../vitest.config.ts";

// This plans each failing scenario twice more, for minutes, so `npm run test:blinding` runs it apart.
export default defineConfig({ test: { ...shared.test, include: ["test/predict/blinding.property.ts"] } });
